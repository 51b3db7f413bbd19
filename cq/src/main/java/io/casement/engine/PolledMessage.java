package io.casement.engine;

import static java.util.Objects.requireNonNull;

import io.casement.Message;
import io.casement.MessageHandler;
import io.casement.SharedBuffer;
import io.casement.shm.memory.MappedBuffer;
import io.casement.shm.memory.Span;
import java.lang.foreign.MemorySegment;
import org.agrona.DirectBuffer;
import org.jspecify.annotations.Nullable;

/** A {@link Message} that is pointed at each in turn: one for each ring, and one for the messages that were queued. */
public final class PolledMessage extends Description implements Message {
    private static final int CLOSED = 0;
    private static final int OPEN = 1;
    private static final int DEFERRED = 2;
    private static final int KEPT = 3;

    private final Engine engine;

    /** Null if the bytes are in a gift. */
    private @Nullable MappedBuffer payload;

    private @Nullable HeapBuffer gift;
    private int state;

    PolledMessage(Engine engine) {
        this.engine = engine;
    }

    @Override
    public DirectBuffer buffer() {
        requireOpen();
        return payload != null ? payload : requireNonNull(gift).buffer();
    }

    @Override
    public MemorySegment segment() {
        requireOpen();
        return payload != null ? payload.segment(false) : requireNonNull(gift).segment(false);
    }

    @Override
    public void defer() {
        requireUndecided();
        state = DEFERRED;
    }

    @Override
    public SharedBuffer keep() {
        try (var _ = engine.guard.enter()) {
            requireUndecided();
            HeapBuffer buffer;
            if (payload != null) {
                buffer = engine.heap.allocateNow(length);
                buffer.buffer().putBytes(0, payload, 0, (int) length);
            } else {
                buffer = requireNonNull(gift).move();
                gift = buffer;
            }
            state = KEPT;
            return buffer;
        }
    }

    /** Points this at bytes in a buffer, or else in a gift. */
    void pointAt(@Nullable MappedBuffer bytes, @Nullable HeapBuffer given) {
        payload = bytes;
        gift = given;
    }

    void open() {
        state = OPEN;
    }

    void close() {
        state = CLOSED;
    }

    void deliverTo(MessageHandler handler) {
        try {
            handler.onMessage(this);
        } catch (Throwable thrown) {
            // A handler that throws has consumed its message, even if it had deferred it.
            state = isDeferred() ? OPEN : state;
            throw thrown;
        }
    }

    /** Whether the handler has neither deferred nor kept the message. */
    boolean isUndecided() {
        return state == OPEN;
    }

    boolean isKept() {
        return state == KEPT;
    }

    boolean isDeferred() {
        return state == DEFERRED;
    }

    /** Whether these bytes are part of the message that is being handled, and so will not outlast its handler. */
    boolean holds(Span bytes) {
        if (state == CLOSED || (isKept() && payload == null)) {
            return false;
        }
        long start =
                payload != null ? payload.addressOffset() : requireNonNull(gift).address();
        return bytes.nativeAddress() >= start && bytes.nativeAddress() < start + length;
    }

    private void requireOpen() {
        if (state == CLOSED) {
            throw new IllegalStateException("A message is valid only until its handler returns. Copy it, or keep it");
        }
    }

    private void requireUndecided() {
        requireOpen();
        if (!isUndecided()) {
            throw new IllegalStateException("This message has already been " + (isKept() ? "kept" : "deferred"));
        }
    }
}
