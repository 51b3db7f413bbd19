package io.casement.engine;

import io.casement.Inbox;
import io.casement.inline.ReaderBackoff;
import io.casement.inline.Tally;
import io.casement.monitor.DataPath;
import io.casement.shm.memory.MappedBuffer;
import io.casement.shm.memory.Span;
import io.casement.shm.ring.HeaderRingReader;
import io.casement.shm.ring.RecordLayout;
import io.casement.shm.ring.RingReader;
import io.casement.shm.ring.RingWriter;
import io.casement.shm.wait.Deadline;
import io.casement.transport.Link;
import org.jspecify.annotations.Nullable;

/**
 * Reads one link's frames. A call that wants a message asks whether the next frame is one for it, and takes that from
 * the ring. Any other it passes to {@link #dispatch}, which never delivers to a caller. Everything in a frame is read
 * once and checked, since a peer wrote it.
 */
final class Inflow {
    final Connection connection;
    final InboundTransfers transfers;

    private final Engine engine;
    private final PostedQueue posted;
    private final Link link;
    private final HeaderRingReader reader;
    private final RingWriter replies;

    private final boolean isRemote;
    private final ReaderBackoff backoff;
    private final Tally received;
    private final Account[] accounts;

    /** Only describes a message on its way to the queue. */
    private final Arrival unexpected = new Arrival();

    private final @Nullable Route[] bins = new Route[Frames.LANES];

    // The frame that hasFrame last found.
    private long header;
    private long word;
    private int length;

    Inflow(Connection connection) {
        this.connection = connection;
        engine = connection.engine;
        posted = engine.matcher.posted;
        link = connection.link;
        reader = link.reader();
        replies = link.writer();
        isRemote = !link.sharesMemory();
        transfers = new InboundTransfers(connection);
        accounts = new Account[] {new Account(connection, 0), new Account(connection, 1)};
        received = accounts[0].inline;
        backoff = new ReaderBackoff(
                link.peerRingBytes(),
                Deadline::now,
                replies::position,
                () -> engine.poller.hasInputBesides(connection));
    }

    Account account(int lane) {
        return accounts[lane];
    }

    /** Looks for the next frame, which the other calls then refer to. */
    boolean hasFrame() {
        return mayHaveFrame() && decodeFrame();
    }

    /**
     * The half of {@link #hasFrame} that a wait repeats. The JIT counts each branch once for all callers, so if empty
     * looks went through the other half too, it would take that for cold and not inline it.
     */
    boolean mayHaveFrame() {
        return reader.load() != RingReader.NOTHING || onEmptyLook();
    }

    /** The other half. False if there was only padding, or nonsense. */
    boolean decodeFrame() {
        long found = reader.peek();
        if (found == RingReader.NOTHING) {
            return false;
        }

        header = found;
        word = reader.word();
        length = RecordLayout.payloadLength(found) - (hasData() ? Long.BYTES : 0);
        return true;
    }

    /** For a poll or a receive that has nothing to do, and is likely to answer what comes next. */
    void prepareReply() {
        replies.prefetchPayload();
    }

    /** For a poll or a receive that has found no frame. May pause for some microseconds. */
    void onCaughtUp() {
        backoff.onCaughtUp(received.messages(), reader.position());
    }

    /** Whether the frame is an inline message on this route, with this tag or any, that no posted receive wants. */
    boolean isMessage(Route route, long tag) {
        int type = RecordLayout.type(header);
        return (type == route.inlineType || (type == (route.inlineType | Frames.HAS_DATA) && length() >= 0))
                && word >= 0
                && (word == tag || tag == Inbox.ANY_TAG)
                && !posted.wants(route, word);
    }

    /** The length of the frame's inline message. Negative if it is too short for its immediate data. */
    int length() {
        return length;
    }

    /** Copies the frame's inline message into the buffer of a receive that has room for it, and describes it there. */
    void take(Route route, Receive receive) {
        // In locals before the first store: see MessageWriter.
        HeaderRingReader ring = reader;
        MappedBuffer payload = ring.payload();
        Tally tally = route.account.inline;
        Span into = receive.into;
        long frame = header;
        int size = length;
        replies.prefetchHeader();
        ring.point(payload, frame);
        describe(route, receive, payload);
        into.copyFrom(payload, 0, size);
        tally.add(size);
        ring.advance(frame);
        payload.resize(0);
        if (ring.isCheckpointDue()) {
            checkpoint();
        }
    }

    /** Describes the frame's inline message, and gives its bytes, which last until it is consumed. */
    private MappedBuffer open(Route route, Description envelope) {
        MappedBuffer payload = reader.payload(header);
        describe(route, envelope, payload);
        return payload;
    }

    private void describe(Route route, Description envelope, MappedBuffer payload) {
        envelope.describe(route, word, payload.capacity());
        if (hasData()) {
            envelope.takeData(payload);
        }
    }

    /** Counts and passes an inline message. */
    private void consume(Route route) {
        route.account.inline.add(length());
        consume();
    }

    /** Tells the sender of the room and the credit that it has gained, if it is time to. */
    void settle() {
        if (reader.isCheckpointDue()) {
            checkpoint();
        }
    }

    /** Dispatches up to {@code budget} frames, and gives how many. */
    int dispatchAll(int budget) {
        int frames = 0;
        while (frames < budget && hasFrame()) {
            dispatch();
            frames++;
        }
        return frames;
    }

    /** Gives the frame to a posted receive or a transfer, or queues it. If it is malformed, the link fails. */
    void dispatch() {
        engine.countWork(1);
        int kind = RecordLayout.type(header) & Frames.KIND_MASK;
        if (kind == Frames.CHUNK) {
            transfers.onChunk((int) word, Frames.attemptOf(word), reader.payload(header));
            consume();
            return;
        }
        Route route = routeOfFrame();
        switch (word < 0 ? 0 : kind) {
            case Frames.NOTICE -> takeNotice(route);
            case Frames.INLINE -> takeInline(route);
            case Frames.OFFER -> takeOffer(route);
            case Frames.GIFT -> takeGift(route);
            default -> reject();
        }
    }

    /** Copies an inline message into the unexpected queue. The caller counts it, and passes its frame. */
    void stage(Description envelope, MappedBuffer payload) {
        int size = payload.capacity();
        if (envelope.route().account.hold(Frames.HEADER_CHARGE + size)) {
            Arrival arrival = engine.matcher.newArrival(Frames.HEADER_CHARGE + size);
            arrival.describe(envelope);
            arrival.copy = engine.blocks.take(size);
            arrival.copy.putBytes(0, payload, 0, size);
            engine.matcher.queue(arrival);
        }
    }

    long header() {
        return header;
    }

    int type() {
        return RecordLayout.type(header);
    }

    private void consume() {
        reader.consume(header);
        settle();
    }

    private void checkpoint() {
        reader.checkpoint();
        for (Account account : accounts) {
            account.settle();
        }
    }

    private boolean hasData() {
        return (RecordLayout.type(header) & Frames.HAS_DATA) != 0;
    }

    /** For a look that found nothing. True if this has brought in a frame from another host. */
    boolean onEmptyLook() {
        reader.idle();

        if (!isRemote) {
            return false;
        }
        link.fill();
        return reader.load() != RingReader.NOTHING;
    }

    private Route routeOfFrame() {
        int contextId = RecordLayout.type(header) >>> Frames.CONTEXT_SHIFT;
        Route route = connection.routeFor(contextId);
        return route != null ? route : binFor(Frames.laneOf(contextId));
    }

    /**
     * A closed context, which takes the frames of any group that this endpoint has left and gives their credit back.
     */
    private Route binFor(int lane) {
        Route bin = bins[lane];
        if (bin == null) {
            Context closed = new Context(lane, null);
            closed.closed = true;
            bin = Route.of(connection, closed);
            bins[lane] = bin;
        }
        return bin;
    }

    private void takeNotice(Route route) {
        consume();
        if (route.context.group != null) {
            route.context.group.onNotice(route, word);
        }
    }

    private void takeInline(Route route) {
        if (length() < 0) {
            reject();
            return;
        }
        for (Receive receive; (receive = posted.take(route, word)) != null; ) {
            if (receive.fill(open(route, receive), null)) {
                consume(route);
                return;
            }
        }
        stage(unexpected, open(route, unexpected));
        consume(route);
    }

    private void takeOffer(Route route) {
        MappedBuffer offer = reader.payload(header);
        if (offer.capacity() != Frames.OFFER_BYTES) {
            reject();
            return;
        }
        long offered = offer.getLong(Frames.LENGTH);
        long slot = offer.getLong(Frames.OFFER_SLOT);
        if (offered < 0 || !transfers.isFree(slot) || !route.account.holdHeader()) {
            reject();
            return;
        }
        Arrival arrival = engine.matcher.newArrival(Frames.HEADER_CHARGE);
        arrival.describe(route, word, offered);
        if (hasData()) {
            arrival.setData(offer.getLong(Frames.OFFER_DATA));
        }
        long location = offer.getLong(Frames.OFFER_LOCATION);
        consume();
        transfers.onOffer((int) slot, location, arrival);
    }

    private void takeGift(Route route) {
        MappedBuffer handOver = reader.payload(header);
        if (handOver.capacity() != Frames.GIFT_BYTES) {
            reject();
            return;
        }
        long given = handOver.getLong(Frames.LENGTH);
        long offset = handOver.getLong(Frames.GIFT_OFFSET);
        boolean homecoming = handOver.getLong(Frames.GIFT_IS_HOMECOMING) != 0;
        HeapBuffer gift =
                homecoming ? connection.loans.takeBack(offset, given) : connection.loans.borrow(offset, given);
        if (gift != null && route.account.holdHeader()) {
            Arrival arrival = engine.matcher.newArrival(Frames.HEADER_CHARGE);
            arrival.describe(route, word, given);
            arrival.gift = gift;
            connection.counts.addReceived(DataPath.HANDED_OVER, 1, given);
            consume();
            engine.matcher.arrive(arrival);
        }
    }

    private void reject() {
        link.fail("it holds a malformed frame of type " + RecordLayout.type(header) + ", word " + word + " and length "
                + RecordLayout.payloadLength(header));
    }
}
