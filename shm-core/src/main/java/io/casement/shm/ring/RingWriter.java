package io.casement.shm.ring;

import static io.casement.shm.ring.RecordLayout.LINE;
import static io.casement.shm.ring.RecordLayout.OPEN;
import static io.casement.shm.ring.RecordLayout.PAYLOAD_OFFSET;
import static io.casement.shm.ring.RecordLayout.QUIET;
import static io.casement.shm.ring.RecordLayout.WORD_OFFSET;
import static io.casement.shm.ring.RecordLayout.recordLength;

import io.casement.shm.memory.MappedBuffer;
import io.casement.shm.memory.Mapping;
import io.casement.shm.memory.Span;
import io.casement.shm.raw.Raw;

/**
 * Writes {@linkplain RecordLayout records}, for one thread at a time. A small record takes one cache line, and one
 * release store publishes it.
 *
 * <p>This class does not track free space. A subclass computes that on the slow path, and the owner passes it to
 * {@link #allow}, reduced by any limit of its own, such as credit. So on the fast path one comparison covers every such
 * condition.
 */
public abstract class RingWriter {
    private static final long NO_CLAIM = 0;
    private static final long NOWHERE = 0;

    /** Fewer lines than a CPU's store buffer holds, so that prefetching does not stall the next poll. */
    private static final int PREFETCH_STEP_BYTES = 16 * LINE;

    /** How many headers are zeroed together after a small record. Twice as many is slower. */
    private static final int ZERO_BATCH_LINES = 16;

    /** Changes no offset in that batch, but shows the JIT that it needs no bounds check. */
    private static final int OFFSET_MASK = 2 * ZERO_BATCH_LINES * LINE - 1;

    private final MappedBuffer payload;
    private final long statusAddress;

    /** The next record's address minus {@link #position}. It changes when the writer pads. */
    private long origin;

    private long position;

    /** Exclusive limit for a record's end position. Exclusive because the line after a record holds the next header. */
    private long ready;

    /** Each line from the next record's up to this address starts with a zero word, except inside an open claim. */
    private long zeroed;

    /** The length of the last record that ended beyond {@link #zeroed}, which sets how much to prefetch. */
    private int lastLength = LINE;

    private long claimedHeader;
    private long claimedWord;

    /** The last position whose header line was prefetched. */
    private long prefetched;

    /** Creates a writer at {@code address}, which must hold a zero header. */
    protected RingWriter(Mapping memory, long statusOffset, long address) {
        payload = new MappedBuffer(memory);
        statusAddress = memory.addressOf(statusOffset, Long.BYTES);
        origin = address;
    }

    /** Returns the flyweight over the claimed bytes, which is empty between claims. */
    public final MappedBuffer payload() {
        return payload;
    }

    /** Returns the bytes of all records published, without padding. Another thread may read a stale value. */
    public final long position() {
        return position;
    }

    /** Lets {@link #hasRoom} accept further records while their total length is less than {@code bytes}. */
    public final void allow(long bytes) {
        ready = position + bytes;
    }

    /** Returns whether a payload of this length may be claimed or written with no other check. */
    public final boolean hasRoom(int length) {
        return position + recordLength(length) < ready
                && claimedHeader == NO_CLAIM
                && (Raw.getLong(this, statusAddress) & OPEN) != 0;
    }

    public final boolean hasClaim() {
        return claimedHeader != NO_CLAIM;
    }

    public final boolean hasClaim(int type) {
        return RecordLayout.type(claimedHeader) == type;
    }

    /**
     * Requests exclusive ownership of the next record's cache line, which the reader is spinning on. Call it when a
     * write is likely within tens of nanoseconds. Java has no prefetch instruction, so this stores to a word that the
     * record will overwrite.
     */
    public final void prefetchHeader() {
        if (prefetched != position) {
            prefetched = position;
            Raw.putLong(this, address(), WORD_OFFSET, 0);
        }
    }

    /**
     * Requests ownership of some cache lines of the next record, assuming that its length repeats. Call it when idle.
     */
    public final void prefetchPayload() {
        if (zeroed < address() + lastLength && !hasClaim()) {
            zeroed = Math.max(zeroed, address());
            long last = Math.min(Math.min(address() + lastLength, zeroed + PREFETCH_STEP_BYTES), origin + ready - LINE);
            while (zeroed + LINE <= last) {
                zeroed += LINE;
                Raw.putLong(this, zeroed, 0);
            }
        }
    }

    /** Claims the next record, for which there must be space. {@code type} must be positive. */
    public final MappedBuffer claim(int type, long word, int length) {
        MappedBuffer view = payload;
        view.moveToAddress(address() + PAYLOAD_OFFSET, length);
        claimedHeader = RecordLayout.header(type, length);
        claimedWord = word;
        return view;
    }

    /** Publishes the claimed record, and returns its payload's length. */
    public final int commit() {
        MappedBuffer view = payload;
        int length = view.capacity();
        long header = claimedHeader;
        claimedHeader = NO_CLAIM;
        view.resize(0);
        publish(header, claimedWord);
        return length;
    }

    /** Truncates the claim to its first {@code length} bytes. */
    public final void shorten(int length) {
        zeroed = NOWHERE;
        claimedHeader = RecordLayout.header(RecordLayout.type(claimedHeader), length);
        payload.resize(length);
    }

    public final void abort() {
        zeroed = NOWHERE;
        claimedHeader = NO_CLAIM;
        payload.resize(0);
    }

    /** Copies a payload into the next record and publishes it. If the copy throws, nothing is published. */
    public final void write(int type, long word, Span bytes) {
        copy(bytes);
        publish(RecordLayout.header(type, (int) bytes.length()), word);
    }

    /** As {@link #write(int, long, Span)}, for a payload that is followed by 8 more bytes. */
    public final void write(int type, long word, Span bytes, long suffix) {
        int length = (int) bytes.length();
        copy(bytes);
        Raw.putLong(this, address() + PAYLOAD_OFFSET + length, suffix);
        publish(RecordLayout.header(type, length + Long.BYTES), word);
    }

    /**
     * Returns whether a reader must be woken or the ring is closed. Call it after publishing. No fence precedes this
     * load, so a reader must request wake-ups well before it sleeps, and must bound its sleep.
     */
    public final boolean needsAttention() {
        return (Raw.getLongAcquire(this, statusAddress) & (OPEN | QUIET)) != OPEN;
    }

    /** Returns the address of the next record's header. */
    protected final long address() {
        return origin + position;
    }

    /** Moves the writer to an address that no reader has reached, and returns its previous address. */
    protected final long moveTo(long address) {
        long left = address();
        Raw.putLong(this, address, 0);
        origin = address - position;
        ready = position;
        zeroed = NOWHERE;

        return left;
    }

    /** Publishes a padding record at an address that {@link #moveTo} returned, which redirects the reader. */
    protected final void pad(long address, int length) {
        // Release: pairs with the load in RingReader.load.
        Raw.putLongRelease(this, address, RecordLayout.paddingHeader(length));
    }

    private void copy(Span bytes) {
        try {
            bytes.copyToAddress(0, address() + PAYLOAD_OFFSET, bytes.length());
        } catch (RuntimeException | Error partlyCopied) {
            zeroed = NOWHERE;
            throw partlyCopied;
        }
    }

    private void publish(long header, long word) {
        long record = address();
        long next = record + RecordLayout.length(header);
        if (next > zeroed) {
            lastLength = RecordLayout.length(header);
            Raw.putLong(this, next, 0);
        }
        Raw.putLong(this, record, WORD_OFFSET, word);
        // Release: pairs with the load in RingReader.load.
        Raw.putLongRelease(this, record, header);
        position += next - record;
        // Zero later headers now, so that each small record touches only its own line. Stores complete in order, so a
        // stream would wait for each line in turn, but lines that are zeroed together are fetched together.
        if (next >= zeroed && next - record == LINE && position + ZERO_BATCH_LINES * LINE < ready) {
            zeroed = next + ZERO_BATCH_LINES * LINE;
            for (int line = 1; line <= ZERO_BATCH_LINES; line++) {
                Raw.putLong(this, next, line * LINE & OFFSET_MASK, 0);
            }
        }
    }
}
