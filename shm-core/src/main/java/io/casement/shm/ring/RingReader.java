package io.casement.shm.ring;

import static io.casement.shm.os.VirtualMemory.PAGE_BYTES;

import io.casement.shm.memory.MappedBuffer;
import io.casement.shm.memory.Mapping;
import io.casement.shm.memory.Span;
import io.casement.shm.raw.Raw;
import java.lang.ref.Reference;

/**
 * Reads {@linkplain RecordLayout records}, for one thread at a time. Another process writes them, so each header is
 * loaded and validated once, and the caller passes that value to the other methods.
 */
public abstract class RingReader {
    /** Returned by {@link #load} and {@link #peek} if no record is available. */
    public static final long NOTHING = 0;

    private final MappedBuffer payload;

    /** The next record's address minus {@link #position}. It changes when padding is skipped. */
    private long origin;

    private long position;

    /** Exclusive limit for the end position of a record. */
    private long end;

    private long idlePosition;

    @SuppressWarnings("UnusedVariable") // Storing the value keeps the JIT from dropping its load.
    private long prefetched;

    protected RingReader(Mapping memory) {
        payload = new MappedBuffer(memory);
    }

    /** Returns the bytes of all records consumed, without padding. Another thread may read a stale value. */
    public final long position() {
        return position;
    }

    /**
     * Returns the next header without validating it, or {@link #NOTHING}. Use it only if {@link #isRecord} accepts it,
     * and otherwise call {@link #peek}.
     */
    public final long load() {
        // Acquire: pairs with the stores in RingWriter.publish and RingWriter.pad.
        return Raw.getLongAcquire(this, address());
    }

    /** Returns whether a loaded header is that of a valid record of this type, within bounds. */
    public final boolean isRecord(long header, int type) {
        return RecordLayout.type(header) == type
                && RecordLayout.hasValidLength(header)
                && position + RecordLayout.length(header) < end;
    }

    /** Returns the next record's validated header, {@link #NOTHING}, or the result of {@link #onIrregular}. */
    public final long peek() {
        long header = load();
        return header == NOTHING || isRecord(header, RecordLayout.type(header) & RecordLayout.MAX_TYPE)
                ? header
                : onIrregular(header);
    }

    /** Returns the next record's word, which is a message's tag. */
    public final long word() {
        return Raw.getLong(this, address(), RecordLayout.WORD_OFFSET);
    }

    /** Returns the flyweight that {@link #payload(long)} points at each record in turn. */
    public final MappedBuffer payload() {
        return payload;
    }

    public final MappedBuffer payload(long header) {
        point(payload, header);
        return payload;
    }

    /** Points a view of this mapping at the next record's payload, and returns the payload's length. */
    public final int point(MappedBuffer view, long header) {
        int length = RecordLayout.payloadLength(header);
        view.moveToAddress(address() + RecordLayout.PAYLOAD_OFFSET, length);
        return length;
    }

    /** Copies the start of the next record's payload. Both it and the span must be at least this long. */
    @SuppressWarnings("ReachabilityFenceUsage") // A copy that throws has touched no memory.
    public final void copyPayload(Span into, int length) {
        into.copyFromAddress(address() + RecordLayout.PAYLOAD_OFFSET, 0, length);
        Reference.reachabilityFence(this);
    }

    /** Returns a word of the next record's payload, which must reach that far. */
    public final long payloadLong(int offset) {
        return Raw.getLong(this, address() + RecordLayout.PAYLOAD_OFFSET + offset);
    }

    /** Moves past a record. Unlike {@link #consume}, it does not invalidate the payload view. */
    public final void advance(long header) {
        position += RecordLayout.length(header);
    }

    public final void consume(long header) {
        advance(header);
        payload.resize(0);
    }

    /**
     * Returns true if no record is available and {@link #idle} has nothing to do. Makes no call that could spill a
     * register.
     */
    public final boolean isIdle() {
        return idlePosition == position && load() == NOTHING;
    }

    /** Call this after an empty poll that no work follows. It does work only once after each run of records. */
    public final void idle() {
        if (idlePosition != position) {
            prefetch(position - idlePosition);
            idlePosition = position;
            onDrained();
        }
    }

    /** Handles padding or an invalid header, and returns the result for {@link #peek}. */
    protected abstract long onIrregular(long header);

    /** Called when records have been consumed and there are no more. */
    protected void onDrained() {}

    protected final long address() {
        return origin + position;
    }

    /** Continues reading at an address, from which records must end before {@code limit}. */
    protected final void moveTo(long address, long limit) {
        origin = address - position;
        end = limit - origin;
    }

    /**
     * Prefetches the header after the next record, assuming as the writer does that the length repeats. The poll after
     * that record then hits the cache, and does not delay a reply.
     */
    private void prefetch(long length) {
        // Stay within this page: in an elastic ring, the next may not be allocated.
        if ((address() & PAGE_BYTES - 1) + length < PAGE_BYTES && position + length < end) {
            prefetched = Raw.getLong(this, address() + length);
        }
    }
}
