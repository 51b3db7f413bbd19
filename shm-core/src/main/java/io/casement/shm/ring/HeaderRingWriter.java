package io.casement.shm.ring;

import static io.casement.shm.ring.HeaderRingLayout.LINE;

import io.casement.shm.memory.CorruptFileException;
import io.casement.shm.memory.MappedBuffer;
import io.casement.shm.memory.Mapping;
import io.casement.shm.memory.Span;
import io.casement.shm.raw.Raw;

/**
 * Writes a header ring, for one thread at a time. A small record costs one cache line: it is published by a single
 * store, and the header after it was zeroed long before.
 */
public final class HeaderRingWriter {
    /** Far enough that a 4 KiB record finds its lines already taken from the reader's cache. */
    private static final int ZERO_AHEAD_BYTES = 4096;

    /** Lines that are zeroed together are fetched together. */
    private static final int ZERO_BATCH_BYTES = 256;

    private final Mapping memory;
    private final long base;
    private final int capacity;
    private final long mask;
    private final MappedBuffer payload;

    private long tail;
    /** Every line from the tail up to here starts with a zero word, but for those inside an open claim. */
    private long zeroed;
    /** The reader's position when last read, plus the capacity. Nothing is written at or past it. */
    private long limit;

    /** A record that ends before here can be claimed with no more ado. */
    private long ready;

    /** Where the tail will be when the next lines are zeroed. */
    private long nextZeroing;

    private long prefetched;
    private boolean wantsRoom;

    /** The ring must be all zeros, but for the reader's position, from which this writer starts. */
    public HeaderRingWriter(Mapping memory, long offset, int capacity) {
        this.memory = memory;
        base = memory.addressOf(offset, HeaderRingLayout.bytes(capacity));
        this.capacity = capacity;
        mask = capacity - 1L;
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
            Raw.putLong(this, addressOf(tail) + HeaderRingLayout.WORD_OFFSET, 0);
        }
    }

    /** Claims up to {@link HeaderRingLayout#maxPayload} bytes, or gives false if the ring is too full. */
    public boolean tryClaim(int length) {
        if (!hasRoomFor(length)) {
            return false;
        }
        payload.moveToAddress(addressOf(tail) + HeaderRingLayout.PAYLOAD_OFFSET, length);
        return true;
    }

    /** A claim, a copy and a commit in one. */
    public boolean tryWrite(int type, long word, Span bytes) {
        int length = (int) bytes.length();
        if (!hasRoomFor(length)) {
            return false;
        }
        try {
            bytes.copyToAddress(addressOf(tail) + HeaderRingLayout.PAYLOAD_OFFSET);
        } catch (RuntimeException unusableBuffer) {
            zeroLines(tail + LINE, tail + HeaderRingLayout.recordLength(length));
            throw unusableBuffer;
        }
        publish(type, word, length);
        return true;
    }

    /** Publishes the first {@code length} bytes of the claim. */
    public void commit(int type, long word, int length) {
        if (length != payload.capacity()) {
            zeroLines(tail + HeaderRingLayout.recordLength(length), claimEnd());
        }
        payload.resize(0);
        publish(type, word, length);
    }

    public void abort() {
        zeroLines(tail + LINE, claimEnd());
        payload.resize(0);
    }

    private boolean hasRoomFor(int length) {
        int recordLength = HeaderRingLayout.recordLength(length);
        return tail + recordLength < ready || makeRoom(recordLength);
    }

    private void publish(int type, long word, int length) {
        int recordLength = HeaderRingLayout.recordLength(length);
        int padding = recordLength - HeaderRingLayout.PAYLOAD_OFFSET - length;
        long record = addressOf(tail);
        tail += recordLength;
        Raw.putLong(this, record, HeaderRingLayout.WORD_OFFSET, word);
        // Release: pairs with the load in HeaderRingReader.peek.
        Raw.putLongRelease(
                this, record, HeaderRingLayout.header(recordLength, type << HeaderRingLayout.TYPE_SHIFT | padding));
        if (tail >= nextZeroing) {
            zeroAhead();
        }
    }

    private void zeroAhead() {
        long end = Math.min(tail + Math.min(ZERO_AHEAD_BYTES, capacity / 4), limit);
        for (; zeroed < end; zeroed += LINE) {
            Raw.putLong(this, addressOf(zeroed), 0);
        }
        nextZeroing = tail + ZERO_BATCH_BYTES;
        updateReady();
    }

    private void updateReady() {
        long endOfLap = (tail | mask) + 1;
        ready = Math.min(zeroed, endOfLap + LINE);
    }

    private long claimEnd() {
        return tail + HeaderRingLayout.recordLength(payload.capacity());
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
        int toEnd = capacity - (int) (tail & mask);
        int skipped = recordLength > toEnd ? toEnd : 0;
        long nextHeader = tail + skipped + recordLength;
        if (nextHeader >= limit && !refreshLimit(nextHeader)) {
            return false;
        }
        if (skipped > 0) {
            zeroHeaderAt(tail + skipped);
            Raw.putLongRelease(this, addressOf(tail), HeaderRingLayout.header(skipped, HeaderRingLayout.SKIP));
            tail += skipped;
        }
        zeroHeaderAt(nextHeader);
        updateReady();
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
            Raw.putLong(this, addressOf(position), 0);
            zeroed = position + LINE;
        }
    }

    private void zeroLines(long from, long to) {
        for (long position = from; position < to; position += LINE) {
            Raw.putLong(this, addressOf(position), 0);
        }
    }

    private long addressOf(long position) {
        return base + (position & mask);
    }
}
