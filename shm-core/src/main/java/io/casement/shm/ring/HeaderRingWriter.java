package io.casement.shm.ring;

import static io.casement.shm.ring.HeaderRingLayout.LINE;

import io.casement.shm.memory.CorruptFileException;
import io.casement.shm.memory.MappedBuffer;
import io.casement.shm.memory.Mapping;
import io.casement.shm.raw.Raw;

/**
 * Writes a header ring, for one thread at a time. A small record costs one cache line: it is published by a single
 * store, and the header after it was zeroed long before.
 */
public final class HeaderRingWriter {
    private static final int ZERO_AHEAD_BYTES = 256;

    private final Mapping memory;
    private final long base;
    private final int capacity;
    private final int zeroAhead;
    private final MappedBuffer payload;

    private long tail;
    /** Every line from the tail up to here starts with a zero word, but for those inside an open claim. */
    private long zeroed;
    /** The reader's position when last read, plus the capacity. Nothing is written at or past it. */
    private long limit;

    private long prefetched;
    private long claimedAddress;
    private int claimedLength;
    private boolean wantsRoom;

    /** The ring must be all zeros, but for the reader's position, from which this writer starts. */
    public HeaderRingWriter(Mapping memory, long offset, int capacity) {
        this.memory = memory;
        base = memory.addressOf(offset, HeaderRingLayout.bytes(capacity));
        this.capacity = capacity;
        zeroAhead = Math.min(ZERO_AHEAD_BYTES, capacity / 4);
        payload = new MappedBuffer(memory);
        tail = Raw.getLongAcquire(this, base + capacity + HeaderRingLayout.HEAD_OFFSET) & -LINE;
        limit = tail + capacity;
        zeroed = limit;
    }

    /** The claimed bytes. The same object for every claim, and empty between them. */
    public MappedBuffer payload() {
        return payload;
    }

    /**
     * Starts to take the next record's line from the reader, which is spinning on it, so that the wait overlaps
     * whatever the caller does before it writes. Java has no prefetch, so this stores to the word that a commit will
     * overwrite.
     */
    public void prefetch() {
        if (prefetched != tail) {
            prefetched = tail;
            Raw.putLong(this, base + index(tail) + HeaderRingLayout.WORD_OFFSET, 0);
        }
    }

    /** Claims up to {@link HeaderRingLayout#maxPayload} bytes, or gives false if the ring is too full. */
    public boolean tryClaim(int length) {
        int recordLength = HeaderRingLayout.recordLength(length);
        if ((tail + recordLength >= zeroed || index(tail) + recordLength > capacity) && !makeRoom(recordLength)) {
            return false;
        }
        claimedLength = recordLength;
        claimedAddress = base + index(tail);
        payload.moveToAddress(claimedAddress + HeaderRingLayout.PAYLOAD_OFFSET, length);
        return true;
    }

    /** Publishes the first {@code length} bytes of the claim. */
    public void commit(int type, long word, int length) {
        int recordLength = HeaderRingLayout.recordLength(length);
        if (recordLength < claimedLength) {
            zeroLines(tail + recordLength, tail + claimedLength);
        }
        long record = claimedAddress;
        int padding = recordLength - HeaderRingLayout.PAYLOAD_OFFSET - length;
        Raw.putLong(this, record + HeaderRingLayout.WORD_OFFSET, word);
        // Release: pairs with the load in HeaderRingReader.peek.
        Raw.putLongRelease(
                this, record, HeaderRingLayout.header(recordLength, type << HeaderRingLayout.TYPE_SHIFT | padding));
        tail += recordLength;
        payload.resize(0);

        long ahead = Math.min(tail + zeroAhead, limit);
        if (ahead - zeroed == LINE) {
            // The usual case, without the set-up of a loop.
            Raw.putLong(this, base + index(zeroed), 0);
            zeroed = ahead;
        } else if (zeroed < ahead) {
            zeroLines(zeroed, ahead);
            zeroed = ahead;
        }
    }

    public void abort() {
        zeroLines(tail + LINE, tail + claimedLength);
        payload.resize(0);
    }

    /** The bytes of every record so far. */
    public long position() {
        return tail;
    }

    /** Bytes published and not yet known to be read. */
    public long unreadBytes() {
        return Math.clamp(tail - head(), 0, capacity);
    }

    /** Skips to the start of the ring if the record would not fit before its end, and zeroes the header after it. */
    private boolean makeRoom(int recordLength) {
        int toEnd = capacity - index(tail);
        int skipped = recordLength > toEnd ? toEnd : 0;
        long nextHeader = tail + skipped + recordLength;
        if (nextHeader >= limit && !refreshLimit(nextHeader)) {
            return false;
        }
        if (skipped > 0) {
            zeroHeaderAt(tail + skipped);
            Raw.putLongRelease(this, base + index(tail), HeaderRingLayout.header(skipped, HeaderRingLayout.SKIP));
            tail += skipped;
        }
        zeroHeaderAt(nextHeader);
        return true;
    }

    private boolean refreshLimit(long nextHeader) {
        long head = head();
        if (head > tail || head < limit - capacity || head % LINE != 0) {
            throw new CorruptFileException(memory, "its reader is at " + head + " and its writer at " + tail);
        }
        limit = head + capacity;
        boolean full = nextHeader >= limit;
        if (wantsRoom != full) {
            wantsRoom = full;
            Raw.putLongRelease(this, base + capacity + HeaderRingLayout.WANTS_ROOM_OFFSET, full ? 1 : 0);
        }
        return !full;
    }

    // Acquire: pairs with the store in HeaderRingReader.publishPosition.
    private long head() {
        return Raw.getLongAcquire(this, base + capacity + HeaderRingLayout.HEAD_OFFSET);
    }

    private void zeroHeaderAt(long position) {
        if (position >= zeroed) {
            Raw.putLong(this, base + index(position), 0);
            zeroed = position + LINE;
        }
    }

    private void zeroLines(long from, long to) {
        for (long position = from; position < to; position += LINE) {
            Raw.putLong(this, base + index(position), 0);
        }
    }

    private int index(long position) {
        return (int) position & (capacity - 1);
    }
}
