package io.casement.engine;

import io.casement.Completion;
import io.casement.monitor.DataPath;
import io.casement.monitor.Incident;
import io.casement.monitor.LinkCounts;
import io.casement.monitor.LinkMetric;
import io.casement.shm.memory.MappedBuffer;
import io.casement.shm.memory.Span;
import io.casement.transport.Link;
import io.casement.util.Chain;
import java.util.ArrayList;
import java.util.List;
import org.agrona.CloseHelper;
import org.jspecify.annotations.Nullable;

/** Writes one link's messages, each lane in the order sent and within the credit that the peer has given. */
final class Outbox {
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
        private final Chain<Send> queue = new Chain<>();
        private long charged;
        private long allowed;
        private long inlineMessages;
        private long inlineBytes;

        private Lane(long credit) {
            allowed = credit;
        }

        void addCounts(LinkCounts into) {
            into.addSent(DataPath.INLINE, inlineMessages, inlineBytes);
        }

        long messages() {
            return inlineMessages;
        }

        private void chargeInline(int length) {
            charged += Frames.HEADER_CHARGE + length;
            countInline(length);
        }

        private void countInline(int length) {
            inlineMessages++;
            inlineBytes += length;
        }
    }

    Outbox(Connection connection) {
        this.connection = connection;
        link = connection.link;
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

    /** Room in the ring for an inline message, or null if it would have to wait. */
    @Nullable
    MappedBuffer tryClaim(Route route, int length) {
        return mayGoNow(route, length) ? link.tryClaim(length) : null;
    }

    void commit(Route route, long tag, int length) {
        link.commit(route.frameType(Frames.INLINE), tag, length);
        route.lane.chargeInline(length);
    }

    /** Sends an inline message unless it would have to wait. */
    boolean tryWrite(Route route, long tag, Span payload) {
        int length = (int) payload.length();
        boolean written = payload.length() <= maxInlineLength
                && mayGoNow(route, length)
                && link.tryWrite(route.frameType(Frames.INLINE), tag, payload);
        if (written) {
            route.lane.chargeInline(length);
        }
        return written;
    }

    /** Sends now if it can, and otherwise in its turn. Any failure ends the operation and is not thrown. */
    void submit(Send send) {
        Route route = send.route();
        if (route.isNobody()) {
            CloseHelper.close(send.gift);
            send.finish(Completion.Status.OK);
        } else if (link.isEnded() || route.isBarred()) {
            send.failForLossOf(route.culprit());
        } else if (!route.lane.queue.isEmpty() || connection.claim.isOpen() || !tryStart(send)) {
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
        } else if (connection.claim.isOpen() || !tryStart(notice)) {
            enqueue(notices, notice);
        }
    }

    /** Writes up to {@code budget} frames of what is waiting. */
    int flush(int budget) {
        if (connection.claim.isOpen() || !hasWork()) {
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
        if (cleared < 0 || cleared > lanes[lane].charged) {
            link.fail("it gives credit for " + cleared + " bytes, of " + lanes[lane].charged + " sent");
        } else {
            lanes[lane].allowed = cleared + link.peerQueueLimit();
        }
    }

    /** A timeout is only a value, so say once if the cause is the peer's limit and not its speed. */
    void explainTimeout(Route route) {
        if (!warnedOfCredit && !hasCredit(route.lane, maxInlineLength)) {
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
        int length = (int) send.length;
        int frameLength = send.hasData ? length + Long.BYTES : length;
        MappedBuffer room = hasCredit(send.route().lane, length) ? link.tryClaim(frameLength) : null;
        if (room == null) {
            return false;
        }
        try {
            copy(send.payload, room, length);
        } catch (RuntimeException unusableBuffer) {
            dequeue(send);
            send.fail(Completion.Status.FAILED, unusableBuffer);
            return true;
        }
        if (send.hasData) {
            room.putLong(length, send.data);
        }
        publish(send, Frames.INLINE, frameLength, length);
        send.route().lane.countInline(length);
        send.finish(Completion.Status.OK);
        return true;
    }

    private boolean tryNotify(Send send) {
        if (link.tryClaim(0) == null) {
            return false;
        }
        link.commitNotice(send.route().frameType(Frames.NOTICE), send.tag);
        dequeue(send);
        send.finish(Completion.Status.OK);
        return true;
    }

    private boolean tryOffer(Send send) {
        boolean ready = hasCredit(send.route().lane, 0) && transfers.hasSlotFor(send);
        MappedBuffer header = ready ? link.tryClaim(Frames.OFFER_BYTES) : null;
        if (header == null) {
            return false;
        }
        header.putLong(Frames.LENGTH, send.length);
        header.putLong(Frames.OFFER_DATA, send.data);
        send.location = send.length > maxInlineLength ? link.locate(send.payload) : Link.NOWHERE;
        header.putLong(Frames.OFFER_LOCATION, send.location);
        dequeue(send);
        header.putLong(Frames.OFFER_SLOT, transfers.open(send));
        publish(send, Frames.OFFER, Frames.OFFER_BYTES, 0);
        return true;
    }

    private boolean tryGive(Send send, HeapBuffer gift) {
        MappedBuffer header = hasCredit(send.route().lane, 0) ? link.tryClaim(Frames.GIFT_BYTES) : null;
        if (header == null) {
            return false;
        }
        header.putLong(Frames.LENGTH, gift.length());
        header.putLong(Frames.GIFT_OFFSET, gift.offset());
        header.putLong(Frames.GIFT_IS_HOMECOMING, gift.isBorrowed() ? 1 : 0);
        publish(send, Frames.GIFT, Frames.GIFT_BYTES, 0);
        connection.counts.addSent(DataPath.HANDED_OVER, 1, gift.length());
        connection.loans.onGiven(gift);
        send.gift = null;
        send.finish(Completion.Status.OK);
        return true;
    }

    private void publish(Send send, int kind, int frameLength, int chargedLength) {
        Route route = send.route();
        link.commit(route.frameType(send.hasData ? kind | Frames.HAS_DATA : kind), send.tag, frameLength);
        route.lane.charged += Frames.HEADER_CHARGE + chargedLength;
        dequeue(send);
    }

    private void dequeue(Send send) {
        if (send.node.isLinked()) {
            send.node.unlink();
            queued--;
            queuedBytes -= send.length;
        }
    }

    private void copy(Span payload, MappedBuffer room, int length) {
        try {
            payload.copyTo(0, room, length);
        } catch (RuntimeException unusableBuffer) {
            link.abort();
            throw unusableBuffer;
        }
    }

    private static boolean mayGoNow(Route route, int length) {
        return !route.isBarred() && route.lane.queue.isEmpty() && hasCredit(route.lane, length);
    }

    private static boolean hasCredit(Lane lane, int length) {
        return lane.charged + Frames.HEADER_CHARGE + length <= lane.allowed;
    }
}
