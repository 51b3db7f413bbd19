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
 * Writes {@linkplain RecordLayout records}, for one thread at a time. A small one costs one cache line, and one store
 * publishes it.
 *
 * <p>This class does not know where there is room. A subclass works that out now and then, and the owner passes it to
 * {@link #allow}, reduced by any limit of its own. So every rare condition costs a record the same single comparison.
 */
public abstract class RingWriter {
    private static final long NO_CLAIM = 0;
    private static final long NOWHERE = 0;

    /** Fewer lines than a CPU has room for in its store buffer, so that prefetching does not hold up a look. */
    private static final int PREFETCH_STEP_BYTES = 16 * LINE;

    private final MappedBuffer payload;
    private final long statusAddress;

    /** The address of position 0, if there had been no padding. */
    private long origin;

    private long position;

    /** Exclusive limit for the end position of a record. The line at the end of a record holds the next header. */
    private long ready;

    /** Every line from the next record's up to this address starts with a zero word, but for those inside a claim. */
    private long zeroed;

    /** The length of the last record that went past what had been zeroed. */
    private int lastLength = LINE;

    private long claimedHeader;
    private long claimedWord;

    /** The position whose header's line has been prefetched. */
    private long prefetched;

    /** {@code address} must hold a zero header. */
    protected RingWriter(Mapping memory, long statusOffset, long address) {
        payload = new MappedBuffer(memory);
        statusAddress = memory.addressOf(statusOffset, Long.BYTES);
        origin = address;
    }

    /** The claimed bytes. The same object for every claim, and empty between them. */
    public final MappedBuffer payload() {
        return payload;
    }

    /** The bytes of every record so far, without padding. Another thread may read a value that is a little old. */
    public final long position() {
        return position;
    }

    /** Lets {@link #hasRoom} pass records until they add up to this many bytes, exclusive. */
    public final void allow(long bytes) {
        ready = position + bytes;
    }

    /** Whether a payload of this length may be claimed or written with no other check. */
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
     * For a caller that is likely to write within some tens of nanoseconds: starts to take the next record's line from
     * the reader, which is spinning on it. Java has no prefetch, so this stores to a word that the record will
     * overwrite.
     */
    public final void prefetchHeader() {
        if (prefetched != position) {
            prefetched = position;
            Raw.putLong(this, address(), WORD_OFFSET, 0);
        }
    }

    /**
     * For a caller with nothing to do: takes some of the lines that the next record will need, if it is like the last.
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

    /** Opens the next record, for which there must be room. {@code type} is above zero. */
    public final MappedBuffer claim(int type, long word, int length) {
        MappedBuffer view = payload;
        view.moveToAddress(address() + PAYLOAD_OFFSET, length);
        claimedHeader = RecordLayout.header(type, length);
        claimedWord = word;
        return view;
    }

    /** Gives the payload's length. */
    public final int commit() {
        MappedBuffer view = payload;
        int length = view.capacity();
        long header = claimedHeader;
        claimedHeader = NO_CLAIM;
        view.resize(0);
        publish(header, claimedWord);
        return length;
    }

    /** Cuts the claim down to its first {@code length} bytes. */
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

    /** A claim, a copy and a commit in one. If the copy throws, nothing is published. */
    public final void write(int type, long word, Span bytes) {
        try {
            bytes.copyToAddress(address() + PAYLOAD_OFFSET);
        } catch (RuntimeException | Error partlyCopied) {
            zeroed = NOWHERE;
            throw partlyCopied;
        }
        publish(RecordLayout.header(type, (int) bytes.length()), word);
    }

    /**
     * For after a record: whether a reader must be woken, or the ring was closed. No fence comes before this load, so a
     * reader asks to be woken well before it sleeps, and bounds its sleep.
     */
    public final boolean needsAttention() {
        return (Raw.getLongAcquire(this, statusAddress) & (OPEN | QUIET)) != OPEN;
    }

    /** Where the next record's header goes. */
    protected final long address() {
        return origin + position;
    }

    /** Moves to an address at which nobody is reading yet, and gives the one that was left. */
    protected final long moveTo(long address) {
        long left = address();
        Raw.putLong(this, address, 0);
        origin = address - position;
        ready = position;
        zeroed = NOWHERE;

        return left;
    }

    /** Sends the reader on from an address that {@link #moveTo} left. */
    protected final void pad(long address, int length) {
        // Release: pairs with the load in RingReader.load.
        Raw.putLongRelease(this, address, RecordLayout.paddingHeader(length));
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
        // So that the next small record has no second line to wait for. Zeroing more at once slows a stream.
        if (next >= zeroed && position + LINE < ready) {
            zeroed = next + LINE;
            Raw.putLong(this, next + LINE, 0);
        }
    }
}
