package io.casement.engine;

import static java.util.Objects.requireNonNull;

import io.casement.SharedBuffer;
import io.casement.shm.memory.ExtentAllocator.Extent;
import io.casement.shm.memory.MappedBuffer;
import io.casement.shm.memory.Mapping;
import io.casement.shm.memory.Span;
import io.casement.util.Pool;
import java.lang.foreign.MemorySegment;
import org.agrona.MutableDirectBuffer;
import org.jspecify.annotations.Nullable;

/** A handle to part of one shared heap: this endpoint's own, or a peer's from which it is borrowed. */
public final class HeapBuffer implements SharedBuffer {
    private final Engine engine;
    private final Mapping memory;
    private final @Nullable Loans lender;
    private final Pool<HeapBuffer> pool;
    private final MappedBuffer view;
    private @Nullable Extent extent;
    private long offset;
    private long length;
    private boolean open;

    HeapBuffer(Engine engine, Mapping memory, @Nullable Loans lender, Pool<HeapBuffer> pool) {
        this.engine = engine;
        this.memory = memory;
        this.lender = lender;
        this.pool = pool;
        view = new MappedBuffer(memory);
    }

    @Override
    public long length() {
        requireOpen();
        return length;
    }

    @Override
    public MemorySegment segment() {
        return segment(true);
    }

    @Override
    public MutableDirectBuffer buffer() {
        try (var _ = engine.guard.enter()) {
            requireOpen();
            if (length > Integer.MAX_VALUE) {
                throw new IllegalStateException("An Agrona buffer cannot index " + length + " bytes. Use segment()");
            }
            view.moveTo(offset, (int) length);
            return view;
        }
    }

    @Override
    public void close() {
        try (var _ = engine.guard.enter()) {
            if (open && !engine.isClosed()) {
                if (lender == null) {
                    engine.heap.free(requireNonNull(extent));
                } else {
                    lender.giveBack(offset);
                }
                invalidate();
            }
        }
    }

    /** {@code owned} is null for a borrowed buffer. */
    HeapBuffer open(long start, long size, @Nullable Extent owned) {
        offset = start;
        length = size;
        extent = owned;
        open = true;
        return this;
    }

    /** Passes ownership to a new handle, so that whoever has this one can no longer use it. */
    HeapBuffer move() {
        HeapBuffer moved = pool.take().open(offset, length, extent);
        invalidate();
        return moved;
    }

    /** Ends this handle without freeing the memory. */
    void invalidate() {
        open = false;
        view.resize(0);
        pool.give(this);
    }

    /** Settles a hand-over of {@code gift}, which is either this buffer or a copy of it. */
    @SuppressWarnings("ReferenceEquality")
    void afterGiving(HeapBuffer gift, boolean sent) {
        if (gift != this) {
            (sent ? this : gift).close();
        }
    }

    @SuppressWarnings("ReferenceEquality")
    boolean canBeGivenTo(Connection receiver) {
        requireHeldBy(receiver.engine);
        return lender == null || lender == receiver.loans;
    }

    @SuppressWarnings("ReferenceEquality")
    void requireHeldBy(Engine user) {
        requireOpen();
        if (user != engine) {
            throw new IllegalArgumentException(
                    "This buffer is held by the endpoint " + engine.name() + ", and not by " + user.name());
        }
    }

    boolean isBorrowed() {
        return lender != null;
    }

    long offset() {
        return offset;
    }

    long address() {
        return memory.addressOf(offset, length);
    }

    Extent extent() {
        return requireNonNull(extent);
    }

    MemorySegment segment(boolean writable) {
        requireOpen();
        return memory.segment(offset, length, writable);
    }

    void pointAt(Span span) {
        span.of(memory, offset, length);
    }

    void copyTo(Span into) {
        into.copyFrom(memory, offset, 0, length);
    }

    private void requireOpen() {
        engine.requireOpen();
        if (!open) {
            throw new IllegalStateException("This shared buffer has been closed or handed over");
        }
    }
}
