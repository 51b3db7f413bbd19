package io.casement.shm.ring;

import io.casement.shm.os.VirtualMemory;
import org.agrona.BitUtil;

/**
 * How large a header ring is.
 *
 * @param capacity the bytes that are mapped, a power of two
 * @param minimum the bytes at its start that always have pages. Less than the capacity if the ring is elastic
 */
public record RingSize(int capacity, int minimum) {
    public static final int MIN_CAPACITY = 1024;
    public static final int MAX_CAPACITY = 1 << 30;

    /** An elastic ring takes the messages and the bursts that a fixed one of this size does. */
    public static final int NOMINAL = 256 * 1024;

    /** At its smallest it just holds the longest record. */
    public static final RingSize ELASTIC = new RingSize(16 << 20, NOMINAL / 8 + VirtualMemory.PAGE_BYTES);

    public static RingSize fixed(int capacity) {
        return new RingSize(capacity, capacity);
    }

    /** For numbers that another process wrote. */
    public static boolean isValid(long capacity, long minimum) {
        boolean elastic = minimum >= ELASTIC.minimum
                && minimum < capacity
                && minimum % VirtualMemory.PAGE_BYTES == 0
                && capacity >= ElasticPages.MIN_SAMPLE_BYTES;
        return capacity >= MIN_CAPACITY
                && capacity <= MAX_CAPACITY
                && BitUtil.isPowerOfTwo(capacity)
                && (minimum == capacity || elastic);
    }

    public boolean isElastic() {
        return minimum < capacity;
    }

    /** The size that the longest record and the reader's reports are reckoned from. */
    public int nominal() {
        return isElastic() ? NOMINAL : capacity;
    }

    /** An eighth of the ring, and the rest of the header's line, which leaves the layer above room for a trailer. */
    public int maxPayload() {
        return nominal() / 8 + RecordLayout.LINE - RecordLayout.PAYLOAD_OFFSET;
    }
}
