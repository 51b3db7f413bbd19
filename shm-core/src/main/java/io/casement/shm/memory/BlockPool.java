package io.casement.shm.memory;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Private native buffers for queued bytes, in power-of-two sizes that are reused and never merged. For one
 * thread at a time, but any may close it.
 */
public final class BlockPool implements AutoCloseable {
    public static final int MAX_BLOCK_BYTES = 1 << 30;

    private static final int MIN_SHIFT = 5;
    private static final int SLAB_BYTES = 1 << 20;

    @SuppressWarnings("unchecked")
    private final ArrayDeque<MappedBuffer>[] freeByShift =
            Stream.generate(ArrayDeque::new).limit(Integer.SIZE).toArray(ArrayDeque[]::new);

    private final List<Mapping> mappings = new ArrayList<>();
    private @Nullable Mapping slab;
    private int slabUsed;
    private boolean closed;

    /** Returns a buffer of exactly this length. */
    public MappedBuffer take(int length) {
        int shift = shiftFor(length);
        MappedBuffer block = freeByShift[shift].pollLast();
        if (block == null) {
            block = carve(1 << shift);
        }
        block.resize(length);
        return block;
    }

    /** Returns a buffer to the pool. Its length must not have been changed. */
    public void give(MappedBuffer block) {
        freeByShift[shiftFor(block.capacity())].addLast(block);
        block.resize(0);
    }

    @Override
    public synchronized void close() {
        closed = true;
        mappings.forEach(Mapping::close);
    }

    private static int shiftFor(int length) {
        return length <= 1 << MIN_SHIFT ? MIN_SHIFT : Integer.SIZE - Integer.numberOfLeadingZeros(length - 1);
    }

    private MappedBuffer carve(int size) {
        if (size >= SLAB_BYTES / 4) {
            return new MappedBuffer(map(size));
        }
        if (slab == null || slabUsed + size > SLAB_BYTES) {
            slab = map(SLAB_BYTES);
            slabUsed = 0;
        }
        slabUsed += size;
        return new MappedBuffer(slab, slabUsed - size, size);
    }

    private synchronized Mapping map(int size) {
        if (closed) {
            throw new IllegalStateException("The endpoint has been closed");
        }
        Mapping mapping = Mapping.anonymous(size);
        mappings.add(mapping);
        return mapping;
    }
}
