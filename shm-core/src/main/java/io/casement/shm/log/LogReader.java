package io.casement.shm.log;

import io.casement.shm.memory.CorruptFileException;
import io.casement.shm.memory.MappedBuffer;
import io.casement.shm.memory.Mapping;
import io.casement.shm.memory.Word;
import io.casement.shm.raw.Raw;
import java.lang.invoke.VarHandle;

/**
 * A place in a log, for one thread at a time. Each field is read once and checked, since another process wrote it.
 * Unless the caller is holding the writer back, what it has read counts only if {@link #isOvertaken} is false
 * afterwards.
 */
public final class LogReader {
    /** What {@link #peek} gives at the end of the log. */
    public static final int NOTHING = 0;

    /** What it gives at the end of a segment, for the caller to {@link #moveTo} the next. */
    public static final int END_OF_SEGMENT = LogLayout.SKIP;

    /** What it gives for bytes that are no record: a sign of a corrupt file, or of having been overtaken. */
    public static final int NONSENSE = -1;

    private static final int KIND_MASK = (1 << LogLayout.KIND_BITS) - 1;

    private final Mapping memory;
    private final long base;
    private final long segmentBytes;
    private final int maxPayload;
    private final Word oldest;
    private final MappedBuffer payload;

    private long segment;
    private long stamp;
    private long start;
    private long address;
    private long end;
    private int recordLength;
    private long word;
    private long sequence;

    public LogReader(Mapping memory, long capacity) {
        this.memory = memory;
        base = memory.addressOf(LogLayout.LOG, capacity);
        segmentBytes = capacity / LogLayout.SEGMENTS;
        maxPayload = LogLayout.maxPayload(capacity);
        oldest = new Word(memory, LogLayout.OLDEST);
        payload = new MappedBuffer(memory);
        moveTo(0);
    }

    public long segment() {
        return segment;
    }

    /** How far into its segment this is. */
    public long offset() {
        return address - start;
    }

    public void moveTo(long segmentNumber) {
        segment = segmentNumber;
        stamp = LogLayout.stampOf(segmentNumber);
        start = base + (segmentNumber & (LogLayout.SEGMENTS - 1)) * segmentBytes;
        address = start;
        end = start + segmentBytes;
    }

    /** Whether {@link #peek} is worth calling. */
    public boolean hasRecord() {
        return address == end || (Raw.getLongAcquire(this, address) ^ stamp) >>> Integer.SIZE == 0;
    }

    /** Gives the kind of the next record, which stays until {@link #consume}. */
    public int peek() {
        long at = address;
        if (at == end) {
            return END_OF_SEGMENT;
        }
        // Acquire: pairs with the store in LogWriter.publish.
        long header = Raw.getLongAcquire(this, at);
        if ((header ^ stamp) >>> Integer.SIZE != 0) {
            return header == 0 || at == start ? NOTHING : NONSENSE;
        }
        int kind = (int) header & KIND_MASK;
        int length = (int) header >>> LogLayout.KIND_BITS;
        recordLength = LogLayout.recordLength(length);
        if (length > maxPayload || recordLength > end - at || kind == NOTHING || kind > END_OF_SEGMENT) {
            return NONSENSE;
        }
        word = Raw.getLong(this, at + LogLayout.WORD);
        sequence = Raw.getLong(this, at + LogLayout.SEQUENCE);
        payload.moveToAddress(at + LogLayout.PAYLOAD, length);
        return kind;
    }

    public long word() {
        return word;
    }

    public long sequence() {
        return sequence;
    }

    /** The same object for every record. */
    public MappedBuffer payload() {
        return payload;
    }

    /** Of the mark that has been peeked. */
    public long index() {
        return Raw.getLong(this, address + LogLayout.PAYLOAD);
    }

    public void consume() {
        payload.resize(0);
        address += recordLength;
    }

    /** Whether the writer may have begun to reuse this segment. Comes after the reads that it vouches for. */
    public boolean isOvertaken() {
        VarHandle.acquireFence();
        return oldest.getAcquire() > segment;
    }

    public CorruptFileException corrupt() {
        return new CorruptFileException(
                memory, "there is no valid record at byte " + offset() + " of segment " + segment);
    }
}
