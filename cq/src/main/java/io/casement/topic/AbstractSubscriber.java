package io.casement.topic;

import io.casement.Subscriber;
import io.casement.TopicHandler;
import io.casement.engine.Engine;
import io.casement.shm.wait.Deadline;
import io.casement.shm.wait.ThreadGuard;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** The polling, waiting and closing of a subscriber, whatever it reads from. The journal has one too. */
public abstract non-sealed class AbstractSubscriber implements Subscriber {
    protected final Teller teller;

    private final Topics topics;
    private final Engine engine;
    private final ThreadGuard guard;
    private final String topic;
    private final int defaultLimit;
    private volatile boolean closed;
    private @Nullable Thread closer;

    protected AbstractSubscriber(Topics topics, String topic, Teller teller) {
        this.topics = topics;
        this.topic = topic;
        this.teller = teller;
        engine = topics.engine;
        guard = engine.guard();
        defaultLimit = engine.progressLimit();
    }

    /** Tells what there is, up to {@code limit} messages, and gives how many the handler consumed. */
    public abstract int read(TopicHandler handler, int limit);

    /** Whether {@link #read} may have something to tell. */
    public abstract boolean isReady();

    /** Asks for the endpoint to be woken when {@link #isReady} becomes true. To be repeated while a wait lasts. */
    public abstract void wantWaking();

    /** Called once, from any thread. */
    protected abstract void free();

    @Override
    public final String topic() {
        return topic;
    }

    @Override
    public final int poll(TopicHandler handler) {
        return poll(handler, defaultLimit);
    }

    @Override
    public final int poll(TopicHandler handler, int limit) {
        try (var _ = guard.enter()) {
            teller.requirePollable(handler, limit);
            requireOpen();
            return read(handler, limit);
        }
    }

    @Override
    public final int poll(TopicHandler handler, int limit, Duration timeout) {
        try (var _ = guard.enter()) {
            long deadline = Deadline.after(timeout);
            long news = teller.newsTold();
            engine.beginWait();
            while (true) {
                int count = poll(handler, limit);
                if (count > 0 || teller.newsTold() != news) {
                    return count;
                }
                if (engine.isDrowsy()) {
                    wantWaking();
                }
                if (!engine.pause(deadline)) {
                    return 0;
                }
            }
        }
    }

    @Override
    public final void close() {
        synchronized (this) {
            if (closed) {
                return;
            }
            closer = Thread.currentThread();
            closed = true;
            free();
        }
        topics.forget(this);
    }

    @Override
    public final String toString() {
        return "subscriber of " + topic;
    }

    /**
     * For after a handler: true if it closed this itself. If another thread did, it may have read zeros, and this
     * throws.
     */
    @SuppressWarnings("ReferenceEquality")
    protected final boolean wasClosedByHandler() {
        if (closed && closer != Thread.currentThread()) {
            requireOpen();
        }
        return closed;
    }

    protected final boolean isClosed() {
        return closed;
    }

    private void requireOpen() {
        if (closed) {
            throw new IllegalStateException("The " + this + " has been closed");
        }
    }
}
