package io.casement.engine;

import static java.util.Objects.requireNonNull;

import io.casement.Message;
import io.casement.SharedBuffer;
import io.casement.shm.memory.MappedBuffer;
import io.casement.shm.memory.Span;
import java.lang.foreign.MemorySegment;
import org.agrona.DirectBuffer;
import org.jspecify.annotations.Nullable;

/** The one {@link Message} of an endpoint, pointed at each message in turn. */
public final class PolledMessage extends Description implements Message {
    private final Engine engine;
    private @Nullable MappedBuffer payload;
    private @Nullable HeapBuffer gift;
    private boolean open;
    private boolean deferred;
    private boolean kept;

    PolledMessage(Engine engine) {
        this.engine = engine;
    }

    @Override
    public DirectBuffer buffer() {
        requireOpen();
        return gift == null ? requireNonNull(payload) : gift.buffer();
    }

    @Override
    public MemorySegment segment() {
        requireOpen();
        return gift == null ? requireNonNull(payload).segment(false) : gift.segment(false);
    }

    @Override
    public void defer() {
        requireUndecided();
        deferred = true;
    }

    @Override
    public SharedBuffer keep() {
        requireUndecided();
        HeapBuffer buffer;
        if (gift == null) {
            buffer = engine.heap.allocateNow(length);
            buffer.buffer().putBytes(0, requireNonNull(payload), 0, (int) length);
        } else {
            buffer = gift.move();
            gift = buffer;
        }
        kept = true;
        return buffer;
    }

    /** Points this at bytes in a buffer, or else in a gift. */
    @SuppressWarnings("ReferenceEquality")
    void open(@Nullable MappedBuffer bytes, @Nullable HeapBuffer given) {
        if (payload != bytes || gift != given) {
            payload = bytes;
            gift = given;
        }
        open = true;
        deferred = false;
        kept = false;
    }

    void close() {
        open = false;
    }

    boolean isKept() {
        return kept;
    }

    /** Whether these bytes are part of the message that is being handled, and so will not outlast its handler. */
    boolean holds(Span bytes) {
        if (!open || (kept && gift != null)) {
            return false;
        }
        long start = gift == null ? requireNonNull(payload).addressOffset() : gift.address();
        return bytes.nativeAddress() >= start && bytes.nativeAddress() < start + length;
    }

    boolean isDeferred() {
        return deferred;
    }

    private void requireOpen() {
        if (!open) {
            throw new IllegalStateException("A message is valid only until its handler returns. Copy it, or keep it");
        }
    }

    private void requireUndecided() {
        requireOpen();
        if (deferred || kept) {
            throw new IllegalStateException("This message has already been " + (kept ? "kept" : "deferred"));
        }
    }
}
