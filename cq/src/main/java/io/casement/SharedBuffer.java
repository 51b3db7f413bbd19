package io.casement;

import io.casement.engine.HeapBuffer;
import java.lang.foreign.MemorySegment;
import org.agrona.MutableDirectBuffer;

/**
 * Memory from an endpoint's shared heap, aligned to 64 bytes, with one owner at a time. Sending its {@link #segment()}
 * costs one copy at any size, and {@link Peer#handOver} none.
 *
 * <p>It and its views are valid until it is closed or handed over, or its holder's endpoint closes; the death of the
 * endpoint that it came from does not matter. After that the object throws, and is in time reused. For its holder's
 * thread.
 */
public sealed interface SharedBuffer extends AutoCloseable permits HeapBuffer {
    /** In bytes: what was allocated, or the length of the message that was kept. */
    long length();

    /**
     * The bytes. May allocate one slice. A segment kept past a close or a hand-over does not throw: it is another's.
     */
    MemorySegment segment();

    /**
     * The bytes, from index 0. Allocates nothing.
     *
     * @throws IllegalStateException if there are more than an {@code int} can index
     */
    MutableDirectBuffer buffer();

    /** Gives the memory back to its heap. Buffers may be closed in any order. Does nothing after a hand-over. */
    @Override
    void close();
}
