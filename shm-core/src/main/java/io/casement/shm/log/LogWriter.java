package io.casement.shm.log;

import io.casement.shm.memory.MappedBuffer;
import io.casement.shm.memory.Mapping;
import io.casement.shm.ring.RecordLayout;
import io.casement.shm.ring.RingWriter;

/** Finds room in a log. Readers matter only at the start of a segment, which is the caller's to decide on. */
public final class LogWriter extends RingWriter {
    private final Mapping memory;
    private final long capacity;
    private long segment;

    /** Goes on from the end that a {@link LogReader} has found. */
    public LogWriter(Mapping memory, long capacity, long segment, long offset) {
        super(memory, LogLayout.STATUS, memory.addressOf(LogLayout.segmentOffset(capacity, segment) + offset, 0));
        this.memory = memory;
        this.capacity = capacity;
        this.segment = segment;
    }

    public long segment() {
        return segment;
    }

    /** Makes room for up to {@link LogLayout#maxPayload} bytes, or gives false if this segment has none. */
    public boolean tryReserve(int payloadLength) {
        long room = startOf(segment) + LogLayout.stride(capacity) - address();
        allow(room);
        return RecordLayout.recordLength(payloadLength) < room;
    }

    /** Writes a mark, or gives false if this segment has no room for one. */
    public boolean tryMark(long incarnation, long sequence, long index) {
        if (!tryReserve(LogLayout.MARK_BYTES)) {
            return false;
        }
        MappedBuffer mark = claim(LogLayout.MARK, incarnation, LogLayout.MARK_BYTES);
        mark.putLong(LogLayout.MARK_SEQUENCE, sequence);
        mark.putLong(LogLayout.MARK_INDEX, index);
        commit();
        return true;
    }

    /** Ends this segment and starts the next, which no reader that must be waited for may still be in. */
    public void startNextSegment(long incarnation, long sequence, long index) {
        long end = startOf(segment) + LogLayout.stride(capacity);
        long left = moveTo(startOf(++segment));
        // The mark comes first, so that whoever follows the padding never finds the old lap's records.
        tryMark(incarnation, sequence, index);
        pad(left, (int) (end - left));
        memory.putLongRelease(LogLayout.NEWEST, segment);
    }

    private long startOf(long segmentNumber) {
        return memory.addressOf(LogLayout.segmentOffset(capacity, segmentNumber), LogLayout.stride(capacity));
    }
}
