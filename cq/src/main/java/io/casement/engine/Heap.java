package io.casement.engine;

import io.casement.shm.domain.HeapFile;
import io.casement.shm.memory.ExtentAllocator;
import io.casement.shm.memory.ExtentAllocator.Extent;
import io.casement.shm.memory.Mapping;
import io.casement.shm.memory.Span;
import io.casement.shm.wait.Deadline;
import io.casement.util.Pool;
import java.io.UncheckedIOException;
import org.jspecify.annotations.Nullable;

/** An endpoint's shared heap. */
final class Heap implements AutoCloseable {
    private final Engine engine;
    private final HeapFile file;
    private final long capacity;
    private final ExtentAllocator extents;
    private final Span bytes = new Span();
    private final Pool<HeapBuffer> buffers = new Pool<>(this::newBuffer, Pool.QUARANTINE);
    private long lentBytes;

    Heap(Engine engine, HeapFile file) {
        this.engine = engine;
        this.file = file;
        capacity = engine.settings.heapSize();
        extents = new ExtentAllocator(HeapFile.START, capacity);
    }

    long usedBytes() {
        return extents.usedBytes();
    }

    /** Gives null if peers have not released enough by the deadline. */
    @Nullable
    HeapBuffer allocate(long length, long deadline) {
        engine.requireOpen();
        if (length < 0 || length > capacity) {
            throw new IllegalArgumentException("A shared buffer takes 0 to " + capacity
                    + " bytes, which is the casement.heap.size, and not " + length);
        }
        HeapBuffer buffer = tryAllocate(length);
        if (buffer == null) {
            engine.beginWait();
        }
        while (buffer == null) {
            if (deadline == Deadline.NEVER && (lentBytes == 0 || engine.dispatcher.isInHandler())) {
                throw full(length);
            }
            if (!engine.pause(deadline)) {
                return null;
            }
            buffer = tryAllocate(length);
        }
        return buffer;
    }

    HeapBuffer allocateNow(long length) {
        HeapBuffer buffer = allocate(length, Deadline.PASSED);
        if (buffer == null) {
            throw full(length);
        }
        return buffer;
    }

    /** What can be handed to this peer in place of a buffer: itself, or a copy if it is a third party's. */
    @Nullable
    HeapBuffer giftFor(Connection receiver, HeapBuffer buffer, long deadline) {
        if (buffer.canBeGivenTo(receiver)) {
            return buffer;
        }
        HeapBuffer copy = allocate(buffer.length(), deadline);
        if (copy != null) {
            buffer.pointAt(bytes);
            bytes.copyTo(0, memory(), copy.offset(), buffer.length());
            bytes.clear();
        }
        return copy;
    }

    HeapBuffer wrap(Extent extent, long length) {
        return buffers.take().open(extent.offset(), length, extent);
    }

    void free(Extent extent) {
        extents.free(extent);
    }

    void countLent(long change) {
        lentBytes += change;
    }

    @Override
    public void close() {
        file.close();
    }

    private @Nullable HeapBuffer tryAllocate(long length) {

        Extent extent = extents.allocate(length);
        if (lentBytes > 0 && (extent == null || !file.isBackedTo(extent.offset() + extent.size()))) {
            // Before the heap grows, see what has come back. A sender that never waits would not otherwise look.
            if (extent != null) {
                extents.free(extent);
            }
            engine.roster.catchUp();
            extent = extents.allocate(length);
        }
        if (extent == null) {
            return null;
        }
        try {
            memory();
            file.backTo(extent.offset() + extent.size());
        } catch (UncheckedIOException noRoom) {
            extents.free(extent);
            engine.requireOpen();
            throw noRoom;
        }
        return wrap(extent, length);
    }

    private HeapBuffer newBuffer() {
        return new HeapBuffer(engine, memory(), null, buffers);
    }

    private Mapping memory() {
        Mapping mapped = file.memory();
        return mapped != null ? mapped : file.map();
    }

    private IllegalStateException full(long length) {
        return new IllegalStateException(
                "No room for " + length + " bytes in the shared heap of " + engine.name() + ": "
                        + extents.usedBytes() + " of " + capacity + " are in use, " + lentBytes
                        + " of them by peers. Close some buffers, or raise casement.heap.size");
    }
}
