package io.casement.concurrent;

import io.casement.progress.Timers;
import io.casement.shm.memory.MappedBuffer;
import io.casement.shm.wait.Deadline;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BooleanSupplier;
import org.agrona.DirectBuffer;
import org.jspecify.annotations.Nullable;

/** Runs the events of one sender or topic on an executor, one at a time and in order. The agent adds them. */
final class Mailbox {
    /** How soon a deferred message, or a task that the executor rejected, is offered again. */
    static final long RETRY_NANOS = TimeUnit.MILLISECONDS.toNanos(5);

    private static final long CAPACITY = 1 << 20;

    /** About what an event takes on the Java heap. */
    private static final long EVENT_BYTES = 128;

    /** After this many events a task makes way for the executor's others. */
    private static final int BATCH = 256;

    private final SharedEndpoint shared;
    private final Executor executor;
    private final Queue<Event> events = new ConcurrentLinkedQueue<>();
    private final AtomicLong bytes = new AtomicLong();

    /** True while a task is on its way, running, or waiting for {@link #retry}. */
    private final AtomicBoolean isScheduled = new AtomicBoolean();

    private final Timers.Timer retry;
    private volatile boolean wasRejected;
    private volatile boolean closed;

    /** {@code delivery} returns false if its handler deferred it. {@code copy} is freed afterwards. */
    private record Event(BooleanSupplier delivery, @Nullable MappedBuffer copy, long weight) {}

    Mailbox(SharedEndpoint shared, Executor executor) {
        this.shared = shared;
        this.executor = executor;
        // Not from the timer itself, because an executor may run the handler on the calling thread.
        retry = new Timers.Timer(() -> shared.execute(this::submit));
    }

    /** Returns true if the agent must hold back further messages. It is woken when that ends. */
    boolean isFull() {
        return bytes.get() >= CAPACITY;
    }

    boolean isIdle() {
        return !isScheduled.get() && events.isEmpty();
    }

    /** Returns a copy of a payload, which the caller must pass to {@link #add}. */
    MappedBuffer copyOf(DirectBuffer payload) {
        MappedBuffer copy = shared.copies.take(payload.capacity());
        copy.putBytes(0, payload, 0, payload.capacity());
        return copy;
    }

    /** Runs a handler's callback other than a message's: in its turn in the mailbox, or at once if there is none. */
    static void report(SharedEndpoint shared, @Nullable Mailbox mailbox, Runnable callback) {
        if (mailbox == null) {
            shared.runHandler(callback);
            return;
        }
        BooleanSupplier delivery = () -> {
            shared.runHandler(callback);
            return true;
        };
        mailbox.add(delivery, null);
    }

    void add(BooleanSupplier delivery, @Nullable MappedBuffer copy) {
        Event event = new Event(delivery, copy, EVENT_BYTES + (copy == null ? 0 : copy.capacity()));
        bytes.addAndGet(event.weight);
        events.add(event);
        scheduleIfIdle();
    }

    /** Drops the events that have not begun. For any thread. */
    void close() {
        closed = true;
    }

    private void scheduleIfIdle() {
        if (!events.isEmpty() && !isScheduled.get() && isScheduled.compareAndSet(false, true)) {
            submit();
        }
    }

    private void submit() {
        try {
            executor.execute(this::runBatch);
            wasRejected = false;
        } catch (RuntimeException | OutOfMemoryError rejected) {
            if (!wasRejected) {
                wasRejected = true;
                shared.report("The executor rejected a handler's task, which will be offered again", rejected);
            }
            retryLater();
        }
    }

    private void retryLater() {
        shared.execute(() -> shared.state.timers.schedule(retry, Deadline.afterNanos(RETRY_NANOS)));
    }

    private void runBatch() {
        Event event;
        for (int left = BATCH; left > 0 && (event = events.peek()) != null; left--) {
            if (!closed && !shared.isStopping() && !event.delivery.getAsBoolean()) {
                retryLater();
                return;
            }
            events.remove();
            free(event);
        }
        // Cleared before the look for more, which is the reverse of what add does.
        isScheduled.set(false);
        scheduleIfIdle();
    }

    private void free(Event event) {
        MappedBuffer copy = event.copy;
        if (copy != null) {
            shared.post(() -> shared.copies.give(copy));
        }
        long left = bytes.addAndGet(-event.weight);
        if (left < CAPACITY / 2 && left + event.weight >= CAPACITY / 2) {
            shared.doorbell.wake();
        }
    }
}
