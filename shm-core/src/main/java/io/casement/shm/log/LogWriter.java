package io.casement.shm.log;

import io.casement.shm.memory.MappedBuffer;
import io.casement.shm.memory.Mapping;
import io.casement.shm.raw.Raw;

/**
 * Appends to a log, for one thread at a time. As in a header ring, a small record costs one cache line and one store
 * publishes it. Readers matter only at the start of a segment, which is the caller's to decide on.
 */
public final class LogWriter {
    private static final int ZERO_AHEAD_BYTES = 256;

    private final Mapping memory;
    private final long base;
    private final long segmentBytes;
    private final MappedBuffer payload;

    private long segment;
    private long stamp;
    private long address;
    private long end;

    /** Every line from the next record's up to here starts with a zero word, but for those inside an open claim. */
    private long zeroed;

    private int claimedLength;

    /** Goes on from the end that a {@link LogReader} has found. A writer that died may have left anything past that. */
    public LogWriter(Mapping memory, long capacity, long segment, long offset) {
        this.memory = memory;
        base = memory.addressOf(LogLayout.LOG, capacity);
        segmentBytes = capacity / LogLayout.SEGMENTS;
        payload = new MappedBuffer(memory);
        moveTo(segment);
        address += offset;
        zeroed = Math.min(address + LogLayout.LINE, end);
    }

    public long segment() {
        return segment;
    }

    /** The claimed bytes. The same object for every claim, and empty between them. */
    public MappedBuffer payload() {
        return payload;
    }

    /** Claims up to {@link LogLayout#maxPayload} bytes, or gives false if this segment has no room for them. */
    public boolean tryClaim(int length) {
        int recordLength = LogLayout.recordLength(length);
        long next = address + recordLength;
        if (next >= zeroed) {
            if (next > end) {
                return false;
            }
            zeroLines(next, next + LogLayout.LINE);
            zeroed = next + LogLayout.LINE;
        }
        claimedLength = recordLength;
        payload.moveToAddress(address + LogLayout.PAYLOAD, length);
        return true;
    }

    /** Publishes the first {@code length} bytes of the claim. */
    public void commit(int kind, long word, long sequence, int length) {
        int recordLength = LogLayout.recordLength(length);
        if (recordLength < claimedLength) {
            zeroLines(address + recordLength, address + claimedLength);
        }
        publish(kind, word, sequence, length);
        address += recordLength;
        payload.resize(0);
        long ahead = Math.min(address + ZERO_AHEAD_BYTES, end);
        if (ahead - zeroed == LogLayout.LINE) {
            Raw.putLong(this, zeroed, 0);
            zeroed = ahead;
        } else if (zeroed < ahead) {
            zeroLines(zeroed, ahead);
            zeroed = ahead;
        }
    }

    public void abort() {
        zeroLines(address + LogLayout.LINE, address + claimedLength);
        payload.resize(0);
    }

    /** Writes a mark, or gives false if this segment has no room for one. */
    public boolean tryMark(long incarnation, long sequence, long index) {
        if (!tryClaim(Long.BYTES)) {
            return false;
        }
        payload.putLong(0, index);
        commit(LogLayout.MARK, incarnation, sequence, Long.BYTES);
        return true;
    }

    /** Ends this segment and starts the next, which no reader that must be waited for may still be in. */
    public void startNextSegment(long incarnation, long sequence, long index) {
        if (address < end) {
            publish(LogLayout.SKIP, 0, sequence, 0);
        }
        moveTo(segment + 1);
        // The old mark is left for the new one to replace, since its number already stops a reader.
        zeroed = address + LogLayout.LINE;
        tryMark(incarnation, sequence, index);
        memory.putLongRelease(LogLayout.NEWEST, segment);
    }

    private void publish(int kind, long word, long sequence, int length) {
        Raw.putLong(this, address + LogLayout.WORD, word);
        Raw.putLong(this, address + LogLayout.SEQUENCE, sequence);
        // Release: pairs with the load in LogReader.peek.
        Raw.putLongRelease(this, address, stamp | length << LogLayout.KIND_BITS | kind);
    }

    private void moveTo(long segmentNumber) {
        segment = segmentNumber;
        stamp = LogLayout.stampOf(segmentNumber);
        address = base + (segmentNumber & (LogLayout.SEGMENTS - 1)) * segmentBytes;
        end = address + segmentBytes;
    }

    private void zeroLines(long from, long to) {
        for (long line = from; line < Math.min(to, end); line += LogLayout.LINE) {
            Raw.putLong(this, line, 0);
        }
    }
}
