package io.casement.engine;

import io.casement.Completion;
import io.casement.Inbox;
import io.casement.shm.wait.Deadline;
import io.casement.util.Pool;
import org.jspecify.annotations.Nullable;

/** Brings receives and messages together. No posted receive ever accepts a message that is in the unexpected queue. */
final class Matcher {

    final PostedQueue posted = new PostedQueue();
    final Pool<ReservedMessage> reservations;

    private final Engine engine;
    private final Pool<Arrival> arrivals = new Pool<>(Arrival::new);
    private long nextSequence;

    Matcher(Engine engine) {
        this.engine = engine;
        reservations = new Pool<>(() -> new ReservedMessage(engine), Pool.QUARANTINE);
    }

    /** What a receive would get from the unexpected queue, leaving out what its sender has just withdrawn. */
    @Nullable
    Arrival find(Context context, @Nullable Route source, long tag) {
        Arrival arrival = UnexpectedQueue.find(context, source, tag);
        while (arrival != null && arrival.transfer != null && arrival.transfer.dropIfWithdrawn()) {
            arrival = UnexpectedQueue.find(context, source, tag);
        }
        return arrival == null && source != null && source.isNobody() ? emptyMessage(source, tag) : arrival;
    }

    void post(Receive receive) {
        posted.number(receive);
        repost(receive);
    }

    /** Matches a receive, or puts it in its place among the posted. */
    void repost(Receive receive) {
        Route source = receive.wantedSource;
        Arrival arrival = find(receive.wantedContext, source, receive.wantedTag);
        Route obstacle = receive.wantedContext.obstacleTo(source);
        if (arrival != null) {
            deliver(arrival, receive);
        } else if (receive.wantedContext.closed) {
            receive.endEmpty(Completion.Status.CANCELLED, source);
        } else if (obstacle != null) {
            receive.endEmpty(Completion.Status.PEER_LOST, obstacle);
        } else {
            receive.wantedContext.expect(source);
            if (posted.isEmpty()) {
                engine.dispatcher.onReceivePosted();
            }
            posted.add(receive);
        }
    }

    /** Waits for a blocking receive. On a timeout or an exception it is given up, and loses no message. */
    boolean await(Receive receive, long deadline) {
        if (!receive.pending) {
            return true;
        }
        try {
            boolean ended = engine.await(receive, deadline);
            for (long seen = -1; !ended && receive.transfer != null && receive.transfer.bytesReceived() != seen; ) {
                seen = receive.transfer.bytesReceived();
                ended = engine.await(receive, Deadline.afterNanos(receive.transfer.patienceNanos()));
            }
            return ended;
        } finally {
            if (receive.pending && !engine.isClosed()) {
                abandon(receive);
            }
        }
    }

    /** Cancels a receive. A large message that it had matched goes back to where it was. */
    void abandon(Receive receive) {
        posted.remove(receive);
        InboundTransfers.Transfer transfer = receive.transfer;
        receive.endEmpty(Completion.Status.CANCELLED, receive.wantedSource);
        if (transfer != null) {
            putBack(transfer);
        }
    }

    /** Parts a transfer from its receive, and lets its message be matched again. */
    void putBack(InboundTransfers.Transfer transfer) {
        Arrival arrival = transfer.arrival();
        transfer.detach();
        if (!arrival.reserved && !arrival.inSender.isLinked()) {
            arrive(arrival);
        }
    }

    /** An arrival for the caller to describe, give bytes, and pass to {@link #arrive}. */
    Arrival newArrival(int charge) {
        Arrival arrival = arrivals.take();
        arrival.sequence = nextSequence++;
        arrival.charge = charge;
        return arrival;
    }

    /** Matches a message, or puts it in its place among the unexpected. */
    void arrive(Arrival arrival) {
        for (Receive receive; (receive = posted.take(arrival.route(), arrival.tag)) != null; ) {
            if (deliver(arrival, receive)) {
                return;
            }
        }
        queue(arrival);
    }

    /** Queues a message that no posted receive accepts. */
    void queue(Arrival arrival) {
        if (arrival.route().context.closed) {
            retire(arrival);
        } else {
            UnexpectedQueue.add(arrival);
            engine.dispatcher.noticeMessage(arrival.route());
        }
    }

    /** Gives a message to a receive. False if that failed the receive and left the message where it was. */
    boolean deliver(Arrival arrival, Receive receive) {
        receive.describe(arrival);
        if (arrival.transfer != null) {
            if (!receive.fits()) {
                return false;
            }
            UnexpectedQueue.remove(arrival);
            arrival.transfer.start(receive);
            return true;
        }
        boolean taken = receive.fill(arrival.copy, arrival.gift);
        if (taken) {
            retire(arrival);
        }
        return taken;
    }

    /** Frees a message and whatever holds its bytes, and gives its sender the credit back. */
    void retire(Arrival arrival) {
        UnexpectedQueue.remove(arrival);
        if (arrival.transfer != null) {
            arrival.transfer.discard();
        }
        if (arrival.copy != null) {
            engine.blocks.give(arrival.copy);
            arrival.copy = null;
        }
        if (arrival.gift != null) {
            arrival.gift.close();
            arrival.gift = null;
        }
        arrival.route().account.release(arrival.charge);
        arrival.route = null;
        arrival.reserved = false;
        arrivals.give(arrival);
    }

    /** Fails the receives from one source, or from any if that is null, if a loss has left them nothing to wait for. */
    void failHopelessReceives(Context context, @Nullable Route source) {
        Route obstacle = context.obstacleTo(source);
        if (obstacle != null && posted.anyWaitingFor(context, source)) {
            for (Receive receive : posted.waitingFor(context, source)) {
                posted.remove(receive);
                receive.endEmpty(Completion.Status.PEER_LOST, obstacle);
            }
        }
    }

    void cancelReceives(Context context, @Nullable Route source) {
        posted.waitingFor(context, source).forEach(this::abandon);
    }

    void discardArrivals(Route from) {
        for (Arrival arrival; (arrival = from.arrivals.first(Inbox.ANY_TAG)) != null; ) {
            retire(arrival);
        }
    }

    /** What the no-op rank always has waiting. */
    private Arrival emptyMessage(Route nobody, long tag) {
        discardArrivals(nobody);
        Arrival arrival = newArrival(0);
        arrival.describe(nobody, Math.max(tag, 0), 0);
        arrival.copy = engine.blocks.take(0);
        queue(arrival);
        return arrival;
    }
}
