package io.casement.engine;

import static java.util.Objects.requireNonNull;

import io.casement.Inbox;
import io.casement.MessageHandler;
import io.casement.MessageTooLongException;
import io.casement.shm.memory.MappedBuffer;
import io.casement.shm.ring.Frame;
import io.casement.shm.wait.Deadline;
import io.casement.util.Chain;
import io.casement.util.PollLimit;
import java.util.ArrayDeque;
import org.jspecify.annotations.Nullable;

/**
 * Runs {@code poll}. A peer with nothing older to tell has its frames handled in place, as {@link Inflow} reads them.
 * One with a join, queued messages or a loss to tell is <i>pending</i>, and those are served first, in turns.
 */
final class Dispatcher {
    /** For an endpoint that never polls: how many peers that came and went unseen are remembered. */
    private static final int MAX_UNSEEN_LIVES = 1024;

    /** The dispatcher's notes on one connection. */
    static final class State {
        private final Chain.Node<Connection> node;
        private @Nullable Connection predecessor;
        private boolean joinTold;
        private boolean lossTold;
        private long servedInPoll;
        private long deferredInPoll;

        State(Connection connection) {
            node = new Chain.Node<>(connection);
        }
    }

    /** Unwinds a poll, which then returns normally. */
    private static final class ClosedByHandler extends RuntimeException {
        private static final long serialVersionUID = 1;
    }

    final PolledMessage message;

    private final Engine engine;
    private final Chain<Connection> pending = new Chain<>();
    private final ArrayDeque<Connection> unseenLives = new ArrayDeque<>();
    private MessageHandler handler = _ -> {};
    private boolean polling;
    private boolean inHandler;
    private long pollNumber;
    private int budget;
    private boolean anyDeferred;
    private @Nullable MessageTooLongException tooLong;

    Dispatcher(Engine engine) {
        this.engine = engine;
        message = new PolledMessage(engine);
    }

    boolean isInHandler() {
        return inHandler;
    }

    /** Whether some peer has a join, a queued message or a loss to tell. */
    boolean hasPending() {
        return !pending.isEmpty();
    }

    int poll(MessageHandler target, int limit, long deadline) {
        engine.requireOutsideHandler();
        PollLimit.requireValid(limit);
        budget = limit;
        try {
            // A peer becomes pending in a calm poll only by a deferral, which ends the wait as a message would.
            int spins = deadline == Deadline.PASSED ? 0 : engine.poller.calmSpins();
            boolean done =
                    pollCalmly(target, spins) && (budget < limit || deadline == Deadline.PASSED || !pending.isEmpty());
            if (!done) {
                pollFully(target, limit, deadline);
            }
        } catch (ClosedByHandler unwound) {
            // What was handled still counts.
        }
        return limit - budget;
    }

    /** The common case, at the least cost: plain frames, handled in place. False if a full round is needed. */
    private boolean pollCalmly(MessageHandler target, int spins) {
        Poller poller = engine.poller;
        for (int left = spins; pending.isEmpty() && poller.isCalm(); left--) {
            Connection connection = poller.nextWithFrame();
            if (connection != null) {
                return handleCalmly(target, connection);
            }
            poller.afterEmptyLook();
            if (left == 0) {
                return true;
            }
            Thread.onSpinWait();
        }
        return false;
    }

    // Not part of pollCalmly, which mostly finds nothing: there the JIT would take this for cold, and not inline it.
    private boolean handleCalmly(MessageHandler target, Connection first) {
        Poller poller = engine.poller;
        for (Connection connection = first; connection != null; connection = poller.nextWithFrame()) {
            Frame frame = connection.link.peek();
            if (frame == null || frame.type() != Frames.INLINE || frame.word() < 0) {
                poller.keepTurn();
                return false;
            }
            message.describe(connection.route, frame.word(), frame.payload().capacity());
            if (!handleInPlace(target, connection, frame.payload())) {
                connection.inflow.stage(message, frame.payload());
                return true;
            }
            if (budget == 0 || !pending.isEmpty() || !poller.isCalm()) {
                return budget == 0;
            }
        }
        return true;
    }

    @SuppressWarnings("ReferenceEquality")
    private void pollFully(MessageHandler target, int limit, long deadline) {
        if (handler != target) {
            handler = requireNonNull(target);
        }
        anyDeferred = false;
        pollNumber++;
        engine.beginWait();
        polling = true;
        try {
            int work;
            do {
                work = pollOnce();
            } while (budget == limit && !anyDeferred && engine.idle(work, deadline));
        } finally {
            polling = false;
        }
    }

    /** Whether the handler gets this peer's next frame straight from the ring. */
    @SuppressWarnings("ReferenceEquality")
    boolean takesInPlace(Route route) {
        Connection connection = route.connection;
        return polling
                && budget > 0
                && route == connection.route
                && !connection.telling.node.isLinked()
                && !connection.outbox.backlog.holdsBack();
    }

    /**
     * Whether this poll is working off the peer's queue, so that its ring is better left alone: copying from it would
     * keep the queue from ever emptying. Not if anything waits for a frame further on.
     */
    boolean isCatchingUpWith(Connection connection) {
        return polling
                && connection.telling.servedInPoll == pollNumber
                && engine.matcher.posted.isEmpty()
                && connection.inflow.transfers.isEmpty();
    }

    /** Hands over the frame that {@link #message} describes. False if the handler deferred it. */
    boolean deliverInPlace(MappedBuffer payload) {
        boolean consumed = handleInPlace(handler, message.route().connection, payload);
        engine.satisfied = budget == 0;
        return consumed;
    }

    private boolean handleInPlace(MessageHandler target, Connection connection, MappedBuffer payload) {
        int length = payload.capacity();
        message.open(payload, null);
        boolean consumed = true;
        try {
            consumed = handle(target, connection);
            return consumed;
        } finally {
            if (consumed) {
                connection.link.expectSend();
                connection.link.consume();
                connection.route.account.pass(length);
            }
        }
    }

    void noticeJoin(Connection connection, @Nullable Connection predecessor) {
        connection.telling.predecessor = predecessor;
        makePending(connection);
    }

    @SuppressWarnings("ReferenceEquality")
    void noticeMessage(Route route) {
        if (route == route.connection.route) {
            makePending(route.connection);
        }
    }

    void noticeLoss(Connection connection) {
        makePending(connection);
        if (!connection.telling.joinTold) {
            unseenLives.addLast(connection);
        }
        if (unseenLives.size() > MAX_UNSEEN_LIVES) {
            Connection oldest = unseenLives.removeFirst();
            if (!oldest.telling.joinTold && oldest.route.arrivals.first(Inbox.ANY_TAG) == null) {
                forget(oldest);
            }
        }
    }

    private int pollOnce() {
        engine.requireOpen();
        int work = engine.answerDoorbell();
        if (!pending.isEmpty()) {
            work += servePending();
        }
        work += engine.pollLinks();
        if (!pending.isEmpty()) {
            work += servePending();
            MessageTooLongException refusal = tooLong;
            tooLong = null;
            if (refusal != null) {
                throw refusal;
            }
        }
        return work;
    }

    private int servePending() {
        int work = 0;
        tooLong = null;
        for (int idleTurns = 0; budget > 0 && idleTurns < pending.size(); ) {
            Connection connection = requireNonNull(pending.first());
            connection.telling.node.unlink();
            pending.add(connection.telling.node);
            boolean served = serve(connection);
            work += served ? 1 : 0;
            idleTurns = served ? 0 : idleTurns + 1;
        }
        return work;
    }

    /** Tells the next thing that there is to tell about a peer. False if that has to wait. */
    private boolean serve(Connection connection) {
        State state = connection.telling;
        if (!state.joinTold) {
            Connection predecessor = state.predecessor;
            if (predecessor != null && predecessor.link.isEnded() && !predecessor.telling.lossTold) {
                return false;
            }
            state.predecessor = null;
            state.joinTold = true;
            tell(connection, true);
            return true;
        }
        Arrival arrival = connection.route.arrivals.first(Inbox.ANY_TAG);
        if (arrival != null) {
            return state.deferredInPoll != pollNumber && !connection.outbox.backlog.holdsBack() && serve(arrival);
        }
        state.node.unlink();
        if (connection.isLost()) {
            forget(connection);
            tell(connection, false);
        }
        return true;
    }

    private boolean serve(Arrival arrival) {
        if (arrival.transfer != null) {
            return startCopy(arrival, arrival.transfer);
        }
        Connection connection = arrival.route().connection;
        message.describe(arrival);
        message.open(arrival.copy, arrival.gift);
        boolean consumed = true;
        try {
            consumed = handle(handler, connection);
        } finally {
            if (consumed && !engine.isClosed()) {
                connection.telling.servedInPoll = pollNumber;
                if (message.isKept()) {
                    arrival.gift = null;
                }
                engine.matcher.retire(arrival);
            }
        }
        return consumed;
    }

    private boolean startCopy(Arrival arrival, InboundTransfers.Transfer transfer) {
        long limit = engine.settings.queueLimit();
        if (arrival.length > limit) {
            tooLong = arrival.tooLong(
                    "is more than poll takes, which is the casement.queue.limit of " + limit + " bytes",
                    "Receive it, or reserve and discard it");
            return false;
        }
        transfer.startCopy();
        return arrival.transfer == null;
    }

    private boolean handle(MessageHandler target, Connection connection) {
        inHandler = true;
        try {
            target.onMessage(message);
        } finally {
            inHandler = false;
            message.close();
        }
        boolean deferred = message.isDeferred();
        if (deferred) {
            connection.telling.deferredInPoll = pollNumber;
            anyDeferred = true;
        } else {
            budget--;
        }
        requireStillOpen();
        return !deferred;
    }

    // If another thread closed the endpoint, the handler may have read zeros, and its caller must be told.
    private void requireStillOpen() {
        if (engine.isClosed()) {
            throw engine.isClosedByThisThread() ? new ClosedByHandler() : engine.closedException();
        }
    }

    private void tell(Connection connection, boolean joined) {
        inHandler = true;
        try {
            if (joined) {
                handler.onPeerJoined(connection.route);
            } else {
                handler.onPeerLost(connection.route);
            }
        } finally {
            inHandler = false;
        }
        requireStillOpen();
    }

    private void makePending(Connection connection) {
        if (!connection.telling.node.isLinked()) {
            pending.add(connection.telling.node);
        }
    }

    private void forget(Connection connection) {
        connection.telling.node.unlink();
        connection.telling.lossTold = true;
        connection.telling.predecessor = null;
        engine.roster.forget(connection);
    }
}
