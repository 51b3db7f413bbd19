package io.casement.window.remote;

import static java.util.Objects.requireNonNull;

import io.casement.shm.domain.Names;
import io.casement.shm.memory.MappedBuffer;
import io.casement.shm.memory.Mapping;
import io.casement.transport.Link;
import io.casement.transport.Sideband;
import java.util.HashSet;
import java.util.Set;
import org.agrona.CloseHelper;
import org.agrona.collections.Int2ObjectHashMap;
import org.agrona.collections.IntArrayList;
import org.jspecify.annotations.Nullable;

/** Everything that windows have going over one link, either way. Any thread may use it. */
final class Exchange {
    /** More requests to attach than this are not looked at until some have been answered. */
    private static final int MAX_ADMISSIONS = 256;

    final Link link;
    final Sideband sideband;

    private final Exchanges all;
    private final MappedBuffer record =
            new MappedBuffer(Mapping.anonymous(Header.BYTES + Header.MAX_TEXT), 0, Header.BYTES + Header.MAX_TEXT);
    private final Int2ObjectHashMap<AttachRequest> attachRequests = new Int2ObjectHashMap<>();
    private final Int2ObjectHashMap<Attachment> attachments = new Int2ObjectHashMap<>();
    private final Set<Integer> admissions = new HashSet<>();
    private final Int2ObjectHashMap<Target> targets = new Int2ObjectHashMap<>();
    private final IntArrayList stalled = new IntArrayList();
    private int lastChannel;
    private boolean hasAnswered;
    private boolean closed;

    Exchange(Exchanges all, Link link) {
        this.all = all;
        this.link = link;
        sideband = requireNonNull(link.sideband());
    }

    synchronized int newChannel() {
        lastChannel = (lastChannel + 2) & Integer.MAX_VALUE;
        return lastChannel;
    }

    synchronized void ask(int channel, AttachRequest request, String name, boolean writable) {
        attachRequests.put(channel, request);
        Header.writeText(Header.write(record, Header.ATTACH, 0, 0, 0, 0), name);
        record.putByte(Header.MODE, (byte) (writable ? 1 : 0));
        send(channel);
    }

    synchronized void onAttached(int channel, Attachment attachment) {
        attachRequests.remove(channel);
        attachments.put(channel, attachment);
    }

    synchronized void detach(int channel) {
        attachRequests.remove(channel);
        attachments.remove(channel);
        Header.write(record, Header.DETACH, 0, 0, 0, 0);
        send(channel);
    }

    void watch(Attachment attachment) {
        all.watch(attachment);
    }

    void answer(int channel, MappedBuffer answer) {
        sideband.add(channel + 1, answer, Header.lengthOf(answer));
        hasAnswered = true;
    }

    void fail(RuntimeException cause) {
        sideband.fail("it sent a window header that cannot be applied: " + cause.getMessage());
    }

    /** True if a target is left with work. */
    synchronized boolean onFragment(int channel, int count, MappedBuffer records) {
        try {
            requireWhole(count, records);
            if (closed) {
                return false;
            } else if ((channel & 1) == 1) {
                takeAnswers(channel - 1, records);
            } else {
                takeRequests(channel, records);
            }
        } catch (IllegalArgumentException | IllegalStateException | IndexOutOfBoundsException | ArithmeticException e) {
            fail(e);
        }
        return afterWork();
    }

    synchronized boolean resume() {
        try {
            for (int i = stalled.size() - 1; i >= 0; i--) {
                work(stalled.removeAt(i));
            }
        } catch (IllegalArgumentException | IllegalStateException | IndexOutOfBoundsException | ArithmeticException e) {
            fail(e);
        }
        return afterWork();
    }

    /** Frees whatever the other host held here. Nothing from it is applied afterwards. */
    synchronized void close() {
        closed = true;
        stalled.clear();
        admissions.clear();
        CloseHelper.closeAll(targets.values());
        targets.clear();
    }

    private static void requireWhole(int count, MappedBuffer records) {
        int found = 0;
        for (int at = 0; at < records.capacity(); at += Header.checkedLengthAt(records, at)) {
            found++;
        }
        if (found != count) {
            throw new IllegalArgumentException("a fragment counts " + count + " records, and has " + found);
        }
    }

    private void takeAnswers(int channel, MappedBuffer records) {
        AttachRequest request = attachRequests.get(channel);
        Attachment attachment = attachments.get(channel);
        for (int at = 0, length; at < records.capacity(); at += length) {
            length = Header.checkedLengthAt(records, at);
            boolean isAboutAttaching = records.getByte(at + Header.KIND) == Header.ATTACHED;
            if (isAboutAttaching && request != null) {
                request.onAnswer(records, at);
            } else if (!isAboutAttaching && attachment != null && !attachment.answers.offer(records, at, length)) {
                throw new IllegalArgumentException("it answers more than was asked");
            }
        }
        sideband.ring();
    }

    private void takeRequests(int channel, MappedBuffer records) {
        Target target = targets.get(channel);
        if (target != null) {
            target.add(records);
            stalled.removeInt(channel);
            work(channel);
            return;
        }
        for (int at = 0; at < records.capacity(); at += Header.checkedLengthAt(records, at)) {
            int kind = records.getByte(at + Header.KIND);
            if (kind == Header.DETACH) {
                admissions.remove(channel);
            } else if (kind == Header.ATTACH && admissions.size() < MAX_ADMISSIONS && admissions.add(channel)) {
                String name = Names.requireValid("window", Header.textOf(records, at));
                boolean writable = records.getByte(at + Header.MODE) != 0;
                all.inBackground(() -> admit(channel, name, writable));
            }
        }
    }

    private void work(int channel) {
        Target target = requireNonNull(targets.get(channel));
        target.work();
        if (target.isDetached()) {
            targets.remove(channel);
            target.close();
        } else if (target.hasWork()) {
            stalled.addInt(channel);
        }
    }

    private boolean afterWork() {
        if (hasAnswered) {
            hasAnswered = false;
            sideband.push();
        }
        return !stalled.isEmpty();
    }

    /** Opens and maps a file, so not on the link's reading thread and not under the lock. */
    private void admit(int channel, String name, boolean writable) {
        Host.Guest guest = null;
        String refusal = "";
        try {
            guest = all.host.admit(link, name, writable);
        } catch (RuntimeException e) {
            refusal = String.valueOf(e.getMessage());
        }
        finishAdmitting(channel, guest, refusal);
    }

    private synchronized void finishAdmitting(int channel, Host.@Nullable Guest guest, String refusal) {
        if (!admissions.remove(channel)) {
            CloseHelper.close(guest == null ? null : guest.window());
            return;
        }
        if (guest == null) {
            Header.writeText(
                    Header.write(record, Header.ATTACHED, refusal.isEmpty() ? Header.ABSENT : Header.REFUSED, 0, 0, 0),
                    refusal);
        } else {
            targets.put(channel, new Target(this, channel, guest));
            Header.write(
                    record, Header.ATTACHED, Header.OK, 0, 0, guest.window().size());
        }
        send(channel + 1);
    }

    private void send(int channel) {
        sideband.add(channel, record, Header.lengthOf(record));
        sideband.push();
    }
}
