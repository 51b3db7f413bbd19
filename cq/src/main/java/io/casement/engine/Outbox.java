package io.casement.engine;

import io.casement.Completion;
import io.casement.inline.Tally;
import io.casement.monitor.DataPath;
import io.casement.monitor.Incident;
import io.casement.monitor.LinkCounts;
import io.casement.monitor.LinkMetric;
import io.casement.shm.memory.MappedBuffer;
import io.casement.shm.ring.RingSize;
import io.casement.shm.ring.RingWriter;
import io.casement.transport.Link;
import io.casement.util.Chain;
import java.util.ArrayList;
import java.util.List;
import org.agrona.CloseHelper;
import org.jspecify.annotations.Nullable;

/** Writes one link's messages, each lane in the order sent and within the credit that the peer has given. */
final class Outbox {

    /** Up to here, two CPUs that copy through the ring side by side are quicker than the kernel's one copy. */
    private static final long MAX_STREAMED_BYTES = 128 * 1024;

    final RingWriter writer;
    final OutboundTransfers transfers;
    final Backlog backlog;
    final int maxInlineLength;

    private final Connection connection;
    private final Link link;
    private final Lane[] lanes;
    private final Chain<Send> notices = new Chain<>();
    private int queued;
    private long queuedBytes;
    private boolean warnedOfCredit;

    /** The sends of one lane that are waiting, and its credit. */
    static final class Lane {
        final Tally inline = new Tally();

        private final Chain<Send> queue = new Chain<>();
        private long offersAndGifts;
        private long allowed;

        private Lane(long credit) {
            allowed = credit;
        }

        void addCounts(LinkCounts into) {
            into.addSent(DataPath.INLINE, inline.messages(), inline.bytes());
        }

        private long charged() {
            return Frames.chargeFor(inline, offersAndGifts);
        }

        private long credit() {
            return allowed - charged();
        }

        private boolean hasCredit(int inlineLength) {
            return Frames.HEADER_CHARGE + inlineLength <= credit();
        }
    }

    Outbox(Connection connection) {
        this.connection = connection;
        link = connection.link;
        writer = link.writer();
        transfers = new OutboundTransfers(connection);
        backlog = new Backlog(connection);
        long credit = link.peerQueueLimit();
        lanes = new Lane[] {new Lane(credit), new Lane(credit)};
        // A receiver may owe an eighth of the credit unsent, and what is left must cover the longest message.
        maxInlineLength = (int) Math.min(Integer.highestOneBit(link.maxPayload() - Long.BYTES), credit / 4);
    }

    Lane lane(int index) {
        return lanes[index];
    }

    boolean hasWork() {
        return queued > 0 || transfers.isStreaming();
    }

    long unreadBytes() {
        return connection.isLost() ? 0 : link.unreadBytes() + queuedBytes;
    }

    /** Makes room for an inline message, unless it would have to wait for its turn, for credit or for the reader. */
    boolean tryReserve(Lane lane, int length) {
        return lane.queue.isEmpty() && lane.hasCredit(length) && tryReserve(length);
    }

    /**
     * Makes room for a frame in the ring. The writer may then go on without asking for as long as the room lasts and
     * both lanes are sure to have the credit, unless a send is waiting.
     */
    boolean tryReserve(int length) {
        long room = link.reserve(length);
        long credit = Math.min(lanes[0].credit(), lanes[1].credit());
        writer.allow(queued > 0 ? 0 : Math.min(room, credit / Frames.MAX_CHARGE_PER_BYTE));
        return room > 0;
    }

    /** Commits a frame that a {@link io.casement.inline.MessageWriter} did not claim. */
    void commit() {
        writer.commit();
        link.flush();
    }

    /** Sends now if it can, and otherwise in its turn. Any failure ends the operation and is not thrown. */
    void submit(Send send) {
        Route route = send.route();
        if (route.isNobody()) {
            CloseHelper.close(send.gift);
            send.finish(Completion.Status.OK);
        } else if (link.isEnded() || route.isBarred()) {
            send.failForLossOf(route.culprit());
        } else if (!route.lane.queue.isEmpty() || connection.hasClaim() || !tryStart(send)) {
            connection.counts.add(LinkMetric.BACK_PRESSURE, 1);
            enqueue(route.lane.queue, send);
        }
    }

    /** Sends a word to a group's member. It needs no credit, and waits behind that route's own messages alone. */
    @SuppressWarnings("ReferenceEquality")
    void notify(Route route, long word) {
        Send notice = new Send(connection.engine).begin(route, word);
        notice.isNotice = true;
        if (route.lane.queue.toList().stream().anyMatch(send -> send.route == route)) {
            enqueue(route.lane.queue, notice);
        } else if (connection.hasClaim() || !tryStart(notice)) {
            enqueue(notices, notice);
        }
    }

    /** Writes up to {@code budget} frames of what is waiting. */
    int flush(int budget) {
        if (connection.hasClaim() || !hasWork()) {
            return 0;
        }
        backlog.noteThread();
        int frames = flush(notices, budget);
        for (int index = Frames.LANES - 1; index >= 0; index--) {
            frames += flush(lanes[index].queue, budget - frames);
        }
        return frames + transfers.stream(Math.max(budget - frames, 1));
    }

    /** Ends a send with this status, unless its receiver has it already, which ends it as OK and gives false. */
    boolean abandon(Send send, Completion.Status status) {
        if (send.slot >= 0 && !transfers.withdraw(send)) {
            send.finish(Completion.Status.OK);
            return false;
        }
        dequeue(send);
        if (status == Completion.Status.PEER_LOST) {
            send.failForLossOf(send.route().culprit());
        } else {
            send.finish(status);
        }
        return true;
    }

    void failAll() {
        unfinished().forEach(send -> abandon(send, Completion.Status.PEER_LOST));
    }

    /** Fails the messages to one route that have not got there. */
    @SuppressWarnings("ReferenceEquality")
    void failAll(Route route) {
        unfinished().stream()
                .filter(send -> send.route == route && !send.isNotice)
                .forEach(send -> abandon(send, Completion.Status.PEER_LOST));
    }

    void onCredit(int lane, long cleared) {
        if (cleared < 0 || cleared > lanes[lane].charged()) {
            link.fail("it gives credit for " + cleared + " bytes, of " + lanes[lane].charged() + " sent");
        } else {
            lanes[lane].allowed = cleared + link.peerQueueLimit();
        }
    }

    /** A timeout is only a value, so say once if the cause is the peer's limit and not its speed. */
    void explainTimeout(Route route) {
        if (!warnedOfCredit && !route.lane.hasCredit(maxInlineLength)) {
            warnedOfCredit = true;
            connection.engine.incidents.report(
                    Incident.ERROR,
                    "A send to " + route.name() + " timed out because its unreceived messages from "
                            + connection.engine.name() + " have reached its casement.queue.limit of "
                            + link.peerQueueLimit() + " bytes");
        }
    }

    private void enqueue(Chain<Send> queue, Send send) {
        queue.add(send.node);
        queued++;
        writer.allow(0);
        queuedBytes += send.length;
        connection.engine.poller.activate(connection);
    }

    private int flush(Chain<Send> queue, int budget) {
        int frames = 0;
        for (Send send; frames < budget && (send = queue.first()) != null && tryStart(send); ) {
            frames++;
        }
        return frames;
    }

    private List<Send> unfinished() {
        List<Send> sends = new ArrayList<>(transfers.open());
        sends.addAll(notices.toList());
        for (Lane lane : lanes) {
            sends.addAll(lane.queue.toList());
        }
        return sends;
    }

    /** Writes a send's first frame, which for all but a transfer ends it. False if it must wait. */
    private boolean tryStart(Send send) {
        if (send.isNotice) {
            return tryNotify(send);
        }
        if (send.gift != null) {
            return tryGive(send, send.gift);
        }
        if (send.synchronous || send.length > maxInlineLength) {
            return tryOffer(send);
        }
        return tryCopy(send);
    }

    private boolean tryCopy(Send send) {
        int length = (int) send.length;
        MappedBuffer room = tryClaim(send, Frames.INLINE, length, send.hasData ? length + Long.BYTES : length);
        if (room == null) {
            return false;
        }
        try {
            send.payload.copyTo(0, room, length);
            if (send.hasData) {
                room.putLong(length, send.data);
            }
        } catch (RuntimeException unusableBuffer) {
            writer.abort();
            send.fail(Completion.Status.FAILED, unusableBuffer);
            return true;
        }
        commit();
        send.route().lane.inline.add(length);
        send.finish(Completion.Status.OK);
        return true;
    }

    private boolean tryNotify(Send send) {
        if (!tryReserve(0)) {
            return false;
        }
        writer.claim(send.route().frameType(Frames.NOTICE), send.tag, 0);
        writer.commit();
        link.flushNotice();
        dequeue(send);
        send.finish(Completion.Status.OK);
        return true;
    }

    private boolean tryOffer(Send send) {
        MappedBuffer header = transfers.hasSlotFor(send) ? tryClaim(send, Frames.OFFER, 0, Frames.OFFER_BYTES) : null;
        if (header == null) {
            return false;
        }
        send.location = locate(send);
        header.putLong(Frames.LENGTH, send.length);
        header.putLong(Frames.OFFER_DATA, send.data);
        header.putLong(Frames.OFFER_LOCATION, send.location);
        header.putLong(Frames.OFFER_SLOT, transfers.open(send));
        commit();
        send.route().lane.offersAndGifts++;
        return true;
    }

    /** Where the receiver may fetch a send's bytes from. */
    private long locate(Send send) {
        long location = send.length > maxInlineLength ? link.locate(send.payload) : Link.NOWHERE;
        boolean isPrivate = location > 0;
        return isPrivate
                        && send.isAttended
                        && send.length <= MAX_STREAMED_BYTES
                        && link.ringBytes() >= RingSize.ELASTIC.minimum()
                ? Link.NOWHERE
                : location;
    }

    private boolean tryGive(Send send, HeapBuffer gift) {
        MappedBuffer header = tryClaim(send, Frames.GIFT, 0, Frames.GIFT_BYTES);
        if (header == null) {
            return false;
        }
        header.putLong(Frames.LENGTH, gift.length());
        header.putLong(Frames.GIFT_OFFSET, gift.offset());
        header.putLong(Frames.GIFT_IS_HOMECOMING, gift.isBorrowed() ? 1 : 0);
        commit();
        send.route().lane.offersAndGifts++;
        connection.counts.addSent(DataPath.HANDED_OVER, 1, gift.length());
        connection.loans.onGiven(gift);
        send.gift = null;
        send.finish(Completion.Status.OK);
        return true;
    }

    /** Claims a send's first frame and takes the send out of its queue, or gives null if it must wait. */
    private @Nullable MappedBuffer tryClaim(Send send, int kind, int inlineLength, int frameLength) {
        Route route = send.route();
        if (!route.lane.hasCredit(inlineLength) || !tryReserve(frameLength)) {
            return null;
        }
        dequeue(send);
        return writer.claim(route.frameType(send.hasData ? kind | Frames.HAS_DATA : kind), send.tag, frameLength);
    }

    private void dequeue(Send send) {
        if (send.node.isLinked()) {
            send.node.unlink();
            queued--;
            queuedBytes -= send.length;
        }
    }
}
