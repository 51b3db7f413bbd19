package io.casement.transport.shm;

import io.casement.shm.domain.EndpointFile;
import io.casement.shm.domain.LinkFile;
import io.casement.shm.domain.LinkLayout;
import io.casement.shm.memory.CorruptFileException;
import io.casement.shm.memory.MappedBuffer;
import io.casement.shm.memory.Mapping;
import io.casement.shm.memory.Span;
import io.casement.shm.memory.Word;
import io.casement.shm.ring.CompletionRing;
import io.casement.shm.ring.Frame;
import io.casement.shm.ring.HeaderRingLayout;
import io.casement.shm.ring.HeaderRingReader;
import io.casement.shm.ring.HeaderRingWriter;
import io.casement.shm.wait.Doorbell;
import io.casement.transport.Link;
import io.casement.transport.Sideband;
import java.lang.invoke.VarHandle;
import java.util.function.Consumer;
import org.agrona.CloseHelper;
import org.jspecify.annotations.Nullable;

/**
 * A link over one shared file. {@link #checkPeer} and {@link #unmap} are also called by other threads, and touch only
 * shared memory and volatile state.
 */
final class ShmLink extends Link {
    private static final long PENDING = 0;
    private static final long DONE = 1;
    private static final long WITHDRAWN = 2;
    /** For each slot, an acceptance, a finish and two withdrawals; and the credits of two lanes. */
    private static final int RESERVED_CONTROL_WORDS = 4 * TRANSFER_SLOTS + 64;

    private final LinkFile file;
    private final Mapping memory;
    private final long ownStatus;
    private final Word peerStatus;
    private final HeaderRingWriter writer;
    private final HeaderRingReader reader;
    private final CompletionRing controlOut;
    private final CompletionRing controlIn;
    private final @Nullable EndpointFile peer;
    private final PeerMemory peerMemory;
    private final Doorbell ownDoorbell;
    private final int bellIndex;
    private final Consumer<ShmLink> onRelease;

    private volatile boolean endedHere;
    /** Outlasts the mapping, in which the peer's status would say the same. */
    private volatile boolean peerDied;

    private boolean evicted;
    private boolean reading = true;
    private @Nullable String fault;

    /** {@code peer} is null if it had gone before this side found the link. */
    ShmLink(
            LinkFile file,
            @Nullable EndpointFile peer,
            PeerMemory peerMemory,
            Doorbell ownDoorbell,
            int bellIndex,
            Consumer<ShmLink> onRelease) {
        this.file = file;
        this.peer = peer;
        this.peerMemory = peerMemory;
        this.ownDoorbell = ownDoorbell;
        this.bellIndex = bellIndex;
        this.onRelease = onRelease;
        memory = file.memory();
        ownStatus = file.own().status();
        peerStatus = new Word(memory, file.peer().status());
        writer =
                new HeaderRingWriter(memory, file.own().headerRing(), file.own().ringCapacity());
        reader = new HeaderRingReader(
                memory, file.peer().headerRing(), file.peer().ringCapacity(), this::notifyPeer);
        controlOut = new CompletionRing(memory, file.own().completionRing());
        controlIn = new CompletionRing(memory, file.peer().completionRing());
    }

    @Override
    public String peerName() {
        return file.peerName();
    }

    @Override
    public long peerIncarnation() {
        return file.peerIncarnation();
    }

    @Override
    public boolean sharesMemory() {
        return true;
    }

    @Override
    public String carrier() {
        return "shm";
    }

    @Override
    public @Nullable Sideband sideband() {
        return null;
    }

    @Override
    public void use() {}

    @Override
    public long bytesCarried() {
        return writer.position() + reader.position();
    }

    @Override
    public int maxPayload() {
        return HeaderRingLayout.maxPayload(file.own().ringCapacity());
    }

    @Override
    public long peerQueueLimit() {
        return file.peer().queueLimit();
    }

    @Override
    public void expectSend() {
        writer.prefetch();
    }

    @Override
    public @Nullable MappedBuffer tryClaim(int length) {
        try {
            return !isEnded() && writer.tryClaim(length) ? writer.payload() : null;
        } catch (CorruptFileException e) {
            endWithFault(e);
            return null;
        }
    }

    @Override
    public void commit(int type, long word, int length) {
        writer.commit(type, word, length);
        notifyPeer();
    }

    @Override
    public boolean tryWrite(int type, long word, Span bytes) {
        try {
            if (isEnded() || !writer.tryWrite(type, word, bytes)) {
                return false;
            }
        } catch (CorruptFileException e) {
            endWithFault(e);
            return false;
        }
        notifyPeer();
        return true;
    }

    @Override
    public void commitNotice(int type, long word) {
        writer.commit(type, word, 0);
        // It can end a collective that is reading another link, or an earlier frame of this one.
        ringPeer();
    }

    @Override
    public void abort() {
        writer.abort();
    }

    @Override
    public long unreadBytes() {
        return writer.unreadBytes();
    }

    @Override
    public @Nullable Frame peek() {
        try {
            return reading ? reader.peek() : null;
        } catch (CorruptFileException e) {
            endWithFault(e);
            return null;
        }
    }

    @Override
    public void consume() {
        reader.consume();
    }

    @Override
    public boolean hasFrame() {
        return reading && reader.hasRecord();
    }

    @Override
    public boolean hasControl() {
        return controlIn.hasRecord() && fault == null;
    }

    @Override
    public void sendControl(int type, long word) {
        if (!writeControl(type, word, 0)) {
            fail("its completion ring has overflowed");
        }
    }

    @Override
    public boolean trySendControl(int type, long word) {
        return writeControl(type, word, RESERVED_CONTROL_WORDS);
    }

    @Override
    public int readControl(CompletionRing.Handler handler) {
        try {
            return hasControl() ? controlIn.read(handler) : 0;
        } catch (CorruptFileException e) {
            endWithFault(e);
            return 0;
        }
    }

    @Override
    public void openTransfer(int slot) {
        // Published by the commit of the offer that names the slot.
        memory.putLong(file.own().transferState(slot), PENDING);
    }

    @Override
    public boolean withdraw(int slot) {
        return memory.compareAndExchangeLong(file.own().transferState(slot), PENDING, WITHDRAWN) != DONE;
    }

    @Override
    public boolean isComplete(int slot) {
        return memory.getLongVolatile(file.own().transferState(slot)) == DONE;
    }

    @Override
    public boolean isWithdrawn(int slot) {
        return memory.getLongVolatile(file.peer().transferState(slot)) != PENDING;
    }

    @Override
    public boolean complete(int slot) {
        return memory.compareAndExchangeLong(file.peer().transferState(slot), PENDING, DONE) == PENDING;
    }

    @Override
    public long locate(Span bytes) {
        return peerMemory.locate(bytes);
    }

    @Override
    public boolean fetch(long location, Span into, long from, long length) {
        boolean copied = peerMemory.fetch(location, into, from, length);
        // A sender that closes has its buffer back without withdrawing, so that is checked after the bytes are read.
        VarHandle.acquireFence();
        return copied && !isEnded() && peer != null && !peer.isClosing();
    }

    @Override
    public @Nullable Mapping peerHeap() {
        return peerMemory.heap();
    }

    @Override
    public long bell() {
        return 1L << bellIndex;
    }

    @Override
    public void setQuiet(boolean quiet) {
        memory.changeBits(ownStatus, LinkLayout.QUIET, quiet ? LinkLayout.QUIET : 0);
    }

    @Override
    public void setPolled(boolean polled) {}

    @Override
    public void setCongested(boolean congested) {
        memory.changeBits(ownStatus, LinkLayout.CONGESTED, congested ? LinkLayout.CONGESTED : 0);
        ringPeer();
    }

    @Override
    public boolean isPeerCongested() {
        return peerHas(LinkLayout.CONGESTED);
    }

    @Override
    public boolean isEstablished() {
        return peerHas(LinkLayout.ATTACHED);
    }

    @Override
    public boolean isEnded() {
        // In this order: endedHere is set before the mapping goes, and with it the peer's flag.
        return peerHas(LinkLayout.CLOSED) || endedHere;
    }

    @Override
    public void checkPeer() {
        // A peer that closes sets its flag before it lets go of its lock, so the flag is read again after the lock.
        if (!peerHas(LinkLayout.RELEASED) && (peer == null || !peer.isAlive()) && !peerHas(LinkLayout.RELEASED)) {
            // One that closed before it took this link up has set no flag here.
            peerDied = peer == null || !peer.isClosing();
            memory.changeBits(file.peer().status(), LinkLayout.QUIET, LinkLayout.CLOSED | LinkLayout.RELEASED);
            ownDoorbell.ring(bell());
        }
    }

    @Override
    public boolean isBroken() {
        return fault != null || (peerDied && !evicted);
    }

    @Override
    public String endReason() {
        if (fault != null) {
            return "was cut off. " + fault;
        }
        if (evicted) {
            return "has been closed by this endpoint";
        }
        return peerDied ? "has died" : "has closed";
    }

    @Override
    public boolean isReleasedByPeer() {
        return peerHas(LinkLayout.RELEASED);
    }

    @Override
    public void end() {
        if (!isEnded()) {
            evicted = true;
            endedHere = true;
            memory.changeBits(ownStatus, 0, LinkLayout.CLOSED);
            ringPeer();
            ownDoorbell.ring(bell());
        }
    }

    @Override
    public void fail(String reason) {
        endWithFault(new CorruptFileException(memory, reason));
    }

    @Override
    public void stopReadingFrames() {
        reading = false;
    }

    @Override
    public void release() {
        endedHere = true;
        onRelease.accept(this);
    }

    /** Before the engine has the link, whose first look at it covers whatever rang the wrong bit until now. */
    void announceBell() {
        memory.changeBits(ownStatus, 0, (long) bellIndex << LinkLayout.BELL_SHIFT);
    }

    void announceAttached() {
        memory.changeBits(ownStatus, 0, LinkLayout.ATTACHED);
        notifyPeer();
    }

    void unmap() {
        endedHere = true;
        // The heap goes first: once the peer sees the release it reuses what it had lent.
        CloseHelper.closeAll(peerMemory, file::release, this::ringPeer, file, peer);
    }

    private boolean writeControl(int type, long word, int spare) {
        try {
            boolean written = controlOut.tryWrite(type, word, spare);
            if (written) {
                ringPeer();
            }
            return written;
        } catch (CorruptFileException e) {
            endWithFault(e);
            return false;
        }
    }

    // No fence comes between the caller's store and this load. Poller and Idler cover the wake-up that this can miss.
    private void notifyPeer() {
        if (peerHas(LinkLayout.QUIET)) {
            ringPeer();
        }
    }

    /** Anything but a frame is rung for even on a busy link, so that the quickest polls need look only for frames. */
    private void ringPeer() {
        if (peer != null) {
            peer.doorbell().ring(1L << (peerStatus.getAcquire() >>> LinkLayout.BELL_SHIFT));
        }
    }

    private boolean peerHas(long flag) {
        return (peerStatus.getAcquire() & flag) != 0;
    }

    private void endWithFault(CorruptFileException cause) {
        if (fault == null) {
            fault = cause.getMessage();
            reading = false;

            end();
        }
    }
}
