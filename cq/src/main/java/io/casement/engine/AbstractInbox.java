package io.casement.engine;

import static java.util.Objects.requireNonNull;

import io.casement.Envelope;
import io.casement.Inbox;
import io.casement.Reservation;
import io.casement.shm.memory.MappedBuffer;
import io.casement.shm.memory.Span;
import io.casement.shm.ring.Frame;
import io.casement.shm.wait.Deadline;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import org.agrona.MutableDirectBuffer;
import org.jspecify.annotations.Nullable;

/** The receiving calls, for one source of a context or for any. */
public abstract sealed class AbstractInbox implements Inbox permits LocalEndpoint, LocalGroup, Route {

    final Engine engine;
    final Context context;
    /** Serves every blocking call, and is the envelope that they return. */
    private final Receive receive;

    AbstractInbox(Engine engine, Context context) {
        this.engine = engine;
        this.context = context;
        receive = new Receive(engine, true);
    }

    /** Null for any source. */
    abstract @Nullable Route wantedSource();

    @Override
    public final Envelope receive(long tag, MemorySegment into, long offset, long length) {
        requireCallable(tag);
        receive.into.of(into, offset, length);
        return requireNonNull(receive(tag, Deadline.NEVER));
    }

    @Override
    public final Envelope receive(long tag, MutableDirectBuffer into, int offset, int length) {
        requireCallable(tag);
        receive.into.of(into, offset, length);
        return requireNonNull(receive(tag, Deadline.NEVER));
    }

    @Override
    public final @Nullable Envelope receive(long tag, MemorySegment into, Duration timeout) {
        requireCallable(tag);
        receive.into.of(into);
        return receive(tag, Deadline.after(timeout));
    }

    @Override
    public final Envelope probe(long tag) {
        return requireNonNull(describe(awaitArrival(tag, Deadline.NEVER)));
    }

    @Override
    public final @Nullable Envelope probe(long tag, Duration timeout) {
        return describe(awaitArrival(tag, Deadline.after(timeout)));
    }

    @Override
    public final @Nullable Envelope tryProbe(long tag) {
        return describe(findArrival(tag));
    }

    @Override
    public final Reservation reserve(long tag) {
        return requireNonNull(reserve(awaitArrival(tag, Deadline.NEVER)));
    }

    @Override
    public final @Nullable Reservation reserve(long tag, Duration timeout) {
        return reserve(awaitArrival(tag, Deadline.after(timeout)));
    }

    @Override
    public final @Nullable Reservation tryReserve(long tag) {
        return reserve(findArrival(tag));
    }

    @Override
    public final long startReceive(long tag, MemorySegment into, long offset, long length) {
        requireCallable(tag);
        return startReceive(tag, receive.into.of(into, offset, length));
    }

    @Override
    public final long startReceive(long tag, MutableDirectBuffer into, int offset, int length) {
        requireCallable(tag);
        return startReceive(tag, receive.into.of(into, offset, length));
    }

    final void requireCallable(long tag) {
        engine.requireOutsideHandler();
        context.requireOpen();
        if (tag < ANY_TAG) {
            throw new IllegalArgumentException("The tag " + tag + " is negative. Use a tag of 0 or more, or ANY_TAG");
        }
    }

    final boolean receiveSignal(long tag, long deadline) {
        requireCallable(tag);
        receive.into.clear();
        return receive(tag, deadline) != null;
    }

    /** Receives, but gives that up and throws as soon as a send that is going on beside it fails. */
    final Envelope receiveUnlessFailing(long tag, MemorySegment into, Send send) {
        receive.into.of(into);
        if (!send.pending) {
            send.requireSuccess();
            return requireNonNull(receive(tag, Deadline.NEVER));
        }
        engine.matcher.post(receive.begin(context, wantedSource(), tag));
        try {
            engine.beginWait();
            while (receive.pending && send.pending) {
                engine.pause(Deadline.NEVER);
            }
            if (receive.pending) {
                send.requireSuccess();
            }
        } catch (RuntimeException e) {
            if (receive.pending && !engine.isClosed()) {
                engine.matcher.abandon(receive);
            }
            throw e;
        }
        return requireNonNull(awaitPosted(Deadline.NEVER));
    }

    private @Nullable Envelope receive(long tag, long deadline) {
        if (receiveCalmly(tag, deadline == Deadline.PASSED ? 1 : engine.poller.calmSpins())) {
            engine.requireOpen();
            return receive;
        }
        return receiveFully(tag, deadline);
    }

    /**
     * The common cases, at the least cost: the message wanted is queued or is the next frame, so the receive need never
     * be posted. False, with nothing taken, in any other case.
     */
    private boolean receiveCalmly(long tag, int spins) {
        Route source = wantedSource();
        Arrival queued = UnexpectedQueue.find(context, source, tag);
        if (queued != null) {
            return source != null && takeQueued(queued);
        }
        if (source == null) {
            return receiveCalmlyFromAny(tag, spins);
        }
        return !source.isBarred() && source.watch(spins) && takeIfWanted(source, tag);
    }

    private boolean takeQueued(Arrival queued) {
        MappedBuffer copy = queued.copy;
        if (copy == null || queued.length > receive.into.length()) {
            return false;
        }
        receive.into.copyFrom(copy, 0, (int) queued.length);
        receive.describe(queued);
        engine.matcher.retire(queued);
        return true;
    }

    private boolean receiveCalmlyFromAny(long tag, int spins) {
        Poller poller = engine.poller;
        for (int left = spins; left > 0 && poller.isCalm(); left--) {
            Connection connection = poller.nextWithFrame();
            if (connection != null) {
                Route from = context.id == 0 ? connection.route : connection.routeFor(context.id);
                boolean taken = from != null && takeIfWanted(from, tag);
                if (!taken) {
                    poller.keepTurn();
                }
                return taken;
            }
            poller.afterEmptyLook();
            Thread.onSpinWait();
        }
        return false;
    }

    private boolean takeIfWanted(Route from, long tag) {
        Frame frame = from.peekPlainMessage();
        if (frame == null) {
            return false;
        }
        int length = frame.payload().capacity();
        long found = frame.word();
        if ((found != tag && tag != ANY_TAG) || length > receive.into.length()) {
            return false;
        }

        from.connection.link.expectSend();
        from.take(frame, receive.into);
        receive.describe(from, found, length);
        return true;
    }

    private @Nullable Envelope receiveFully(long tag, long deadline) {
        giveOtherSendersATurn(tag);
        engine.matcher.post(receive.begin(context, wantedSource(), tag));
        return awaitPosted(deadline);
    }

    private @Nullable Envelope awaitPosted(long deadline) {
        boolean ended = engine.matcher.await(receive, deadline);
        // After the copy, because a close from another thread turns the ring into zeros.
        engine.requireOpen();
        if (!ended) {
            return null;
        }
        receive.requireSuccess();
        return receive;
    }

    private long startReceive(long tag, Span into) {
        into.requireAccess(true);
        giveOtherSendersATurn(tag);
        Receive started = engine.requests.start(engine.requests.receives);
        started.into.of(into);
        into.clear();
        engine.matcher.post(started.begin(context, wantedSource(), tag));
        return started.request;
    }

    // Without this, one sender's queue would be emptied before anyone else's ring was even looked at.
    private void giveOtherSendersATurn(long tag) {
        Arrival next = wantedSource() == null ? context.turns.first(tag) : null;
        if (next != null) {
            engine.poller.progressExcept(next.route().connection);
        }
    }

    private @Nullable Arrival findArrival(long tag) {
        requireCallable(tag);
        look(tag);
        return engine.matcher.find(context, wantedSource(), tag);
    }

    private @Nullable Arrival awaitArrival(long tag, long deadline) {
        requireCallable(tag);
        Route source = wantedSource();
        context.expect(source);
        engine.beginWait();
        while (true) {
            int work = look(tag);
            Arrival arrival = engine.matcher.find(context, source, tag);
            Route obstacle = arrival == null ? context.obstacleTo(source) : null;
            if (obstacle != null) {
                throw obstacle.lost();
            }
            if (arrival != null || !engine.idle(work, deadline)) {
                return arrival;
            }
        }
    }

    /** Makes progress, but copies no more from a sender that already has a match queued. */
    private int look(long tag) {
        Arrival queued = UnexpectedQueue.find(context, wantedSource(), tag);
        if (queued == null || queued.transfer != null) {
            // An offer's sender is looked at too, since its death would void the offer.
            return engine.progress();
        }
        engine.poller.progressExcept(queued.route().connection);
        return 1;
    }

    private @Nullable Envelope describe(@Nullable Arrival arrival) {
        if (arrival == null) {
            return null;
        }
        receive.describe(arrival);
        return receive;
    }

    private @Nullable Reservation reserve(@Nullable Arrival arrival) {
        return arrival == null ? null : engine.matcher.reservations.take().of(arrival);
    }
}
