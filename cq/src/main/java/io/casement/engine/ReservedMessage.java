package io.casement.engine;

import static java.util.Objects.requireNonNull;

import io.casement.Completion;
import io.casement.Reservation;
import io.casement.SharedBuffer;
import io.casement.shm.wait.Deadline;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.concurrent.CancellationException;
import org.jspecify.annotations.Nullable;

/** A message that has been taken out of the unexpected queue, for one caller to receive. */
public final class ReservedMessage extends Description implements Reservation {
    private final Engine engine;
    private final Receive receive;
    private @Nullable Arrival arrival;

    ReservedMessage(Engine engine) {
        this.engine = engine;
        receive = new Receive(engine);
    }

    ReservedMessage of(Arrival message) {
        UnexpectedQueue.remove(message);
        message.reserved = true;
        describe(message);
        arrival = message;
        return this;
    }

    @Override
    public void receive(MemorySegment into) {
        try (var _ = engine.guard.enter()) {
            Arrival message = arrival();
            receive.into.of(into);
            take(message, Deadline.NEVER);
        }
    }

    @Override
    public boolean receive(MemorySegment into, Duration timeout) {
        try (var _ = engine.guard.enter()) {
            Arrival message = arrival();
            receive.into.of(into);
            return take(message, Deadline.after(timeout));
        }
    }

    @Override
    public SharedBuffer keep() {
        try (var _ = engine.guard.enter()) {
            Arrival message = arrival();
            if (message.gift != null) {
                HeapBuffer buffer = message.gift.move();
                discard();
                return buffer;
            }
            HeapBuffer buffer = requireNonNull(engine.heap.allocate(length, Deadline.NEVER));
            try {
                buffer.pointAt(receive.into);
                take(message, Deadline.NEVER);
                return buffer;
            } catch (RuntimeException e) {
                buffer.close();
                throw e;
            }
        }
    }

    @Override
    public void discard() {
        try (var _ = engine.guard.enter()) {
            engine.matcher.retire(arrival());
            end();
        }
    }

    private boolean take(Arrival message, long deadline) {
        if (!message.isVoid()) {
            engine.matcher.deliver(message, receive.begin(route().context, route, tag));
            boolean ended = engine.matcher.await(receive, deadline);
            receive.into.clear();
            engine.requireOpen();
            if (!ended) {
                return false;
            }
            if (receive.status() != Completion.Status.CANCELLED) {
                receive.requireSuccess();
                end();
                return true;
            }
        }
        discard();
        throw route().isAlive()
                ? new CancellationException("The sender withdrew the message of " + this)
                : route().lost();
    }

    private Arrival arrival() {
        engine.requireOutsideHandler();
        if (arrival == null) {
            throw new IllegalStateException("The reserved message of " + this + " has already been taken");
        }
        return arrival;
    }

    private void end() {
        arrival = null;
        engine.matcher.reservations.give(this);
    }
}
