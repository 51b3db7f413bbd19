package io.casement.shm.ring;

import static io.casement.shm.os.VirtualMemory.PAGE_BYTES;

import io.casement.shm.memory.MappedBuffer;
import io.casement.shm.memory.Mapping;
import io.casement.shm.raw.Raw;

/**
 * Reads {@linkplain RecordLayout records}, for one thread at a time. Another process wrote them, so a header is loaded
 * and checked once, and the caller passes that value to the other methods.
 */
public abstract class RingReader {
    /** What {@link #peek} gives if there is no record. */
    public static final long NOTHING = 0;

    private final MappedBuffer payload;

    /** The address of position 0, if there had been no padding. */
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

    /** The bytes of every record so far, without padding. Another thread may read a value that is a little old. */
    public final long position() {
        return position;
    }

    /**
     * The next header, unchecked. It is {@link #NOTHING}, or must pass {@link #isRecord}, or is left to {@link #peek}.
     */
    public final long load() {
        // Acquire: pairs with the stores in RingWriter.publish and RingWriter.pad.
        return Raw.getLongAcquire(this, address());
    }

    /** Whether a header that was loaded is that of a whole record of this type. */
    public final boolean isRecord(long header, int type) {
        return RecordLayout.type(header) == type
                && RecordLayout.hasValidLength(header)
                && position + RecordLayout.length(header) < end;
    }

    /** The checked header of the next record of any type, or {@link #NOTHING}. */
    public final long peek() {
        long header = load();
        return header == NOTHING || isRecord(header, RecordLayout.type(header) & RecordLayout.MAX_TYPE)
                ? header
                : onIrregular(header);
    }

    /** The word of the next record. */
    public final long word() {
        return Raw.getLong(this, address(), RecordLayout.WORD_OFFSET);
    }

    /** The one view that {@link #payload(long)} moves from record to record. */
    public final MappedBuffer payload() {
        return payload;
    }

    public final MappedBuffer payload(long header) {
        point(payload, header);
        return payload;
    }

    /** Points a view of this memory at the next record's payload, and gives its length. */
    public final int point(MappedBuffer view, long header) {
        int length = RecordLayout.payloadLength(header);
        view.moveToAddress(address() + RecordLayout.PAYLOAD_OFFSET, length);
        return length;
    }

    /** Moves past a record, and leaves the view of its payload as it is. */
    public final void advance(long header) {
        position += RecordLayout.length(header);
    }

    public final void consume(long header) {
        advance(header);
        payload.resize(0);
    }

    /**
     * Whether there is nothing to read, and {@link #idle} has nothing to do. Makes no call that could spill a register.
     */
    public final boolean isIdle() {
        return idlePosition == position && load() == NOTHING;
    }

    /** For a look that found nothing, and that is not followed by any work. Cheap unless it is the first in a row. */
    public final void idle() {
        if (idlePosition != position) {
            prefetch(position - idlePosition);
            idlePosition = position;
            onDrained();
        }
    }

    /** Gives what {@link #peek} should, for padding or for a header that no writer would have stored. */
    protected abstract long onIrregular(long header);

    /** Called when records have been consumed and there are no more. */
    protected void onDrained() {}

    protected final long address() {
        return origin + position;
    }

    /** Goes on at an address, from which records must end before {@code limit}. */
    protected final void moveTo(long address, long limit) {
        origin = address - position;
        end = limit - origin;
    }

    /**
     * Loads the header after the next record, guessing its length as the writer does. The look that follows that record
     * then finds its line in the cache, and does not delay a reply.
     */
    private void prefetch(long length) {
        // Another page may have no memory behind it.
        if ((address() & PAGE_BYTES - 1) + length < PAGE_BYTES && position + length < end) {
            prefetched = Raw.getLong(this, address() + length);
        }
    }
}
