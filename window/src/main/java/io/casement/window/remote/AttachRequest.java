package io.casement.window.remote;

import io.casement.Peer;
import io.casement.engine.Engine;
import io.casement.shm.memory.MappedBuffer;
import io.casement.shm.wait.Deadline;
import io.casement.window.base.AbstractWindow;
import io.casement.window.base.Rules;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * An origin's request to attach, until it has been answered. It is repeated, because the window may not exist yet, and
 * an endpoint that has never had one does not answer at all.
 */
public final class AttachRequest {
    private static final long FIRST_RETRY_NANOS = TimeUnit.MILLISECONDS.toNanos(2);
    private static final long MAX_RETRY_NANOS = TimeUnit.MILLISECONDS.toNanos(50);

    /** A grant that has lain this long uncollected may be of a window that has since been replaced. */
    private static final long STALE_NANOS = TimeUnit.MILLISECONDS.toNanos(250);

    private final Engine engine;
    private final Exchange exchange;
    private final Peer owner;
    private final String name;
    private final boolean writable;
    private int channel;
    private long lastPoll;
    private boolean renewed;
    private long retryNanos = FIRST_RETRY_NANOS;
    private long nextAsk;

    // Written by the link's reading thread.
    private volatile long size = -1;
    private volatile boolean wasAbsent;
    private volatile @Nullable String refusal;

    AttachRequest(Engine engine, Exchange exchange, Peer owner, String name, boolean writable) {
        this.engine = engine;
        this.exchange = exchange;
        this.owner = owner;
        this.name = name;
        this.writable = writable;
        channel = exchange.newChannel();
    }

    /** Asks again if that is due. Gives the window once it has been granted, and throws if it has been refused. */
    public @Nullable RemoteWindow poll(Consumer<AbstractWindow> onRelease) {
        exchange.sideband.poll();
        if (refusal != null) {
            withdraw();
            throw new IllegalStateException(refusal);
        }
        // Only once, or a caller that seldom asks would never get it.
        if (size >= 0 && !renewed && Deadline.now() - lastPoll > STALE_NANOS) {
            withdraw();
            channel = exchange.newChannel();
            size = -1;
            renewed = true;
        }
        lastPoll = Deadline.now();
        if (size >= 0) {
            Attachment attachment = new Attachment(
                    engine, exchange, channel, owner, new Rules(owner.name(), name, size, writable, null));
            exchange.onAttached(channel, attachment);
            return new RemoteWindow(engine, name, attachment, onRelease);
        }
        if (Deadline.hasPassed(nextAsk) && exchange.sideband.hasRoom()) {
            exchange.ask(channel, this, name, writable);
            nextAsk = Deadline.afterNanos(retryNanos);
            retryNanos = Math.min(2 * retryNanos, MAX_RETRY_NANOS);
        }
        return null;
    }

    /** Gives null if there is no such window by the deadline, which allows for one trip however short it is. */
    public @Nullable RemoteWindow await(long deadline, Consumer<AbstractWindow> onRelease) {
        renewed = true;
        long tripEnd = Deadline.afterNanos(Attachment.TRIP_NANOS);
        engine.beginWait();
        while (true) {
            Engine.requireAlive(owner);
            long limit = wasAbsent ? deadline : Math.max(deadline, tripEnd);
            RemoteWindow window = poll(onRelease);
            if (window != null || Deadline.hasPassed(limit)) {
                return window;
            }
            engine.pause(Math.min(limit, Math.max(nextAsk, Deadline.afterNanos(FIRST_RETRY_NANOS))));
        }
    }

    public void withdraw() {
        exchange.detach(channel);
    }

    void onAnswer(MappedBuffer records, int index) {
        switch (records.getByte(index + Header.FLAGS)) {
            case Header.OK -> size = records.getLong(index + Header.OPERAND);
            case Header.ABSENT -> wasAbsent = true;
            default -> refusal = Header.textOf(records, index);
        }
    }
}
