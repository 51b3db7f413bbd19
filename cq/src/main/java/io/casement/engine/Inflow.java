package io.casement.engine;

import io.casement.monitor.DataPath;
import io.casement.shm.memory.MappedBuffer;
import io.casement.shm.ring.Frame;
import io.casement.transport.Link;
import org.jspecify.annotations.Nullable;

/**
 * Reads one link's frames, and takes each where it belongs. Everything in a frame is checked, since a peer wrote it.
 */
final class Inflow {
    final InboundTransfers transfers;

    private final Connection connection;
    private final Engine engine;
    private final Link link;
    private final Account[] accounts;
    private final @Nullable Route[] bins = new Route[Frames.LANES];

    Inflow(Connection connection) {
        this.connection = connection;
        engine = connection.engine;
        link = connection.link;
        transfers = new InboundTransfers(connection);
        accounts = new Account[] {new Account(connection, 0), new Account(connection, 1)};
    }

    Account account(int lane) {
        return accounts[lane];
    }

    int read(int budget) {
        int frames = 0;
        while (frames < budget && !engine.satisfied) {
            Frame frame = link.peek();
            if (frame == null || !take(frame)) {
                break;
            }
            frames++;
        }
        return frames;
    }

    /** False if the frame is still in the ring. */
    private boolean take(Frame frame) {
        if (frame.type() == Frames.INLINE && frame.word() >= 0) {
            return takeInline(connection.route, frame, false, 0);
        }
        return takeOther(frame);
    }

    /** Copies the frame that the link is at into the unexpected queue. False if its sender had no credit for it. */
    boolean stage(Description envelope, MappedBuffer payload) {
        int length = payload.capacity();
        if (!envelope.route().account.hold(Frames.HEADER_CHARGE + length)) {
            return false;
        }
        Arrival arrival = engine.matcher.newArrival(Frames.HEADER_CHARGE + length);
        envelope.route().account.countInline(length);
        arrival.describe(envelope);
        arrival.copy = engine.blocks.take(length);
        arrival.copy.putBytes(0, payload, 0, length);
        link.consume();
        engine.matcher.queue(arrival);
        return true;
    }

    private boolean takeInline(Route route, Frame frame, boolean hasData, long data) {
        for (Receive receive; (receive = engine.matcher.posted.take(route, frame.word())) != null; ) {
            describe(receive, route, frame, hasData, data);
            if (receive.fill(frame.payload(), null)) {
                link.consume();
                route.account.pass((int) receive.length);
                return true;
            }
        }
        Dispatcher dispatcher = engine.dispatcher;
        PolledMessage message = dispatcher.message;
        describe(message, route, frame, hasData, data);
        if (dispatcher.takesInPlace(route)) {
            return dispatcher.deliverInPlace(frame.payload()) || stage(message, frame.payload());
        }
        return !dispatcher.isCatchingUpWith(connection) && stage(message, frame.payload());
    }

    private boolean takeOther(Frame frame) {
        int kind = frame.type() & Frames.KIND_MASK;
        if (kind == Frames.CHUNK) {
            transfers.onChunk((int) frame.word(), Frames.attemptOf(frame.word()), frame.payload());
            link.consume();
            return true;
        }
        if (frame.word() < 0) {
            return reject(frame);
        }
        int contextId = frame.type() >>> Frames.CONTEXT_SHIFT;
        Route route = connection.routeFor(contextId);
        if (route == null) {
            route = binFor(Frames.laneOf(contextId));
        }
        return switch (kind) {
            case Frames.NOTICE -> takeNotice(route, frame);
            case Frames.INLINE -> takeInlineWithTrailer(route, frame);
            case Frames.OFFER -> takeOffer(route, frame);
            case Frames.GIFT -> takeGift(route, frame);
            default -> reject(frame);
        };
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

    private boolean takeNotice(Route route, Frame frame) {
        long word = frame.word();
        link.consume();
        if (route.context.group != null) {
            route.context.group.onNotice(route, word);
        }
        return true;
    }

    private boolean takeInlineWithTrailer(Route route, Frame frame) {
        if ((frame.type() & Frames.HAS_DATA) == 0) {
            return takeInline(route, frame, false, 0);
        }
        MappedBuffer payload = frame.payload();
        int length = payload.capacity() - Long.BYTES;
        if (length < 0) {
            return reject(frame);
        }
        long data = payload.getLong(length);
        payload.resize(length);
        return takeInline(route, frame, true, data);
    }

    private boolean takeOffer(Route route, Frame frame) {
        MappedBuffer header = frame.payload();
        if (header.capacity() != Frames.OFFER_BYTES) {
            return reject(frame);
        }
        long length = header.getLong(Frames.LENGTH);
        long slot = header.getLong(Frames.OFFER_SLOT);
        if (length < 0 || !transfers.isFree(slot) || !route.account.hold(Frames.HEADER_CHARGE)) {
            return reject(frame);
        }
        Arrival arrival = engine.matcher.newArrival(Frames.HEADER_CHARGE);
        arrival.describe(route, frame.word(), length);
        if ((frame.type() & Frames.HAS_DATA) != 0) {
            arrival.setData(header.getLong(Frames.OFFER_DATA));
        }
        long location = header.getLong(Frames.OFFER_LOCATION);
        link.consume();
        transfers.onOffer((int) slot, location, arrival);
        return true;
    }

    private boolean takeGift(Route route, Frame frame) {
        MappedBuffer header = frame.payload();
        if (header.capacity() != Frames.GIFT_BYTES) {
            return reject(frame);
        }
        long length = header.getLong(Frames.LENGTH);
        long offset = header.getLong(Frames.GIFT_OFFSET);
        boolean homecoming = header.getLong(Frames.GIFT_IS_HOMECOMING) != 0;
        HeapBuffer gift =
                homecoming ? connection.loans.takeBack(offset, length) : connection.loans.borrow(offset, length);
        if (gift == null || !route.account.hold(Frames.HEADER_CHARGE)) {
            return false;
        }
        Arrival arrival = engine.matcher.newArrival(Frames.HEADER_CHARGE);
        arrival.describe(route, frame.word(), length);
        arrival.gift = gift;
        connection.counts.addReceived(DataPath.HANDED_OVER, 1, length);
        link.consume();
        engine.matcher.arrive(arrival);
        return true;
    }

    private boolean reject(Frame frame) {
        link.fail("it holds a malformed frame of type " + frame.type() + ", word " + frame.word() + " and length "
                + frame.payload().capacity());
        return false;
    }

    private static void describe(Description target, Route route, Frame frame, boolean hasData, long data) {
        target.describe(route, frame.word(), frame.payload().capacity());
        target.hasData = hasData;
        target.data = data;
    }
}
