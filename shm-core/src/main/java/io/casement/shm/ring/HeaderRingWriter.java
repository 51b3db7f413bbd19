package io.casement.shm.ring;

import static io.casement.shm.ring.HeaderRingLayout.CONSUMED_OFFSET;
import static io.casement.shm.ring.HeaderRingLayout.HEAD_OFFSET;
import static io.casement.shm.ring.HeaderRingLayout.WANTS_ROOM_OFFSET;
import static io.casement.shm.ring.RecordLayout.LINE;

import io.casement.shm.memory.CorruptFileException;
import io.casement.shm.memory.Mapping;
import io.casement.shm.raw.Raw;
import org.jspecify.annotations.Nullable;

/**
 * Finds room in a header ring, and decides where each lap ends.
 *
 * <p>In an elastic ring a lap ends where the pages do, and a burst that the reader is not taking gets more pages at
 * once. If the writer has already wrapped by then, it pads over what is still unread of the last lap:
 *
 * <pre>
 * | this lap | pad -----------------------------&gt; | this lap, in new pages |
 *            | head | unread from the last lap | pad to the end of the ring
 * </pre>
 */
public final class HeaderRingWriter extends RingWriter {
    /** The nominal size, and what the reader may have read without reporting it. */
    private static final int BURST_BYTES = RingSize.NOMINAL + RingSize.NOMINAL / 8;

    private final Mapping memory;
    private final long start;
    private final int capacity;
    private final @Nullable ElasticPages pages;

    /** What the reader's head will be at the start of this lap. */
    private long lap;

    /** The index past the padding record that ended the last lap. */
    private int lastLapEnd;

    /** The reader's head when it was last loaded. */
    private long head;

    private boolean wantsRoom;

    /**
     * The ring must be all zeros, but for the reader's head, from which this writer starts.
     *
     * @param pages null unless the ring is elastic
     */
    public HeaderRingWriter(
            Mapping memory, long offset, int capacity, long statusOffset, @Nullable ElasticPages pages) {
        long ring = memory.addressOf(offset, HeaderRingLayout.bytes(capacity));
        long firstHead = memory.getLongVolatile(offset + capacity + HEAD_OFFSET) & -LINE;
        super(memory, statusOffset, ring + (firstHead & capacity - 1));
        this.memory = memory;
        this.capacity = capacity;
        this.pages = pages;
        start = ring;
        head = firstHead;
        lap = firstHead & -capacity;
    }

    /**
     * Makes room for a payload of up to {@link RingSize#maxPayload} bytes.
     *
     * @return what may be passed to {@link #allow}, which covers this record, or 0 if the ring is too full
     * @throws CorruptFileException if the reader's head is impossible
     */
    public long reserve(int payloadLength) {
        int length = RecordLayout.recordLength(payloadLength);
        long room = room();
        if (room <= length) {
            loadHead();
            do {
                room = room();
            } while (room <= length && makeRoom(length));
        }
        boolean full = room <= length;
        if (wantsRoom != full) {
            wantsRoom = full;
            Raw.putLongRelease(this, start + capacity + WANTS_ROOM_OFFSET, full ? 1 : 0);
        }
        return full ? 0 : room;
    }

    /** Whether a lap has ended that the reader has yet to leave. That may be all that stands in a record's way. */
    public boolean awaitsWrap() {
        return index() == 0 && head < lap;
    }

    /** Bytes published and not yet known to be read. From any thread. */
    public long unreadBytes() {
        return Math.clamp(position() - Raw.getLongAcquire(this, start + capacity + CONSUMED_OFFSET), 0, capacity);
    }

    /** The length that a lap may have just now. From any thread. */
    public int size() {
        return pages == null ? capacity : pages.size();
    }

    /** On the background thread: lets an elastic ring give back the pages that it is not using. */
    public void shrinkIfIdle() {
        if (pages != null) {
            pages.shrinkIfIdle(position(), Raw.getLongAcquire(this, start + capacity + HEAD_OFFSET));
        }
    }

    private int room() {
        int end = endOfPagesFrom(index());
        return (isBehindReader() ? Math.min(end, headIndex()) : end) - index();
    }

    /** One step towards room for a record of this length. False if there is none to take. */
    private boolean makeRoom(int length) {
        if (isBehindReader() && index() + length >= headIndex()) {
            return tryPassReader(length);
        }
        boolean mayWrap = head > lap;
        if (mayWrap && headIndex() > length) {
            return wrap();
        }
        // A record longer than all that is behind it fits only once the reader has followed the writer to the start.
        return tryGrow(index(), length) || (mayWrap && index() <= length && wrap());
    }

    private boolean wrap() {
        int index = index();
        lastLapEnd = index + LINE;
        lap += capacity;
        pad(moveTo(start), capacity - index);
        return true;
    }

    private boolean tryPassReader(int length) {
        if (!tryGrow(lastLapEnd, length)) {
            return false;
        }
        if (endOfPagesFrom(lastLapEnd) > lastLapEnd + length) {
            int distance = lastLapEnd - index();
            pad(moveTo(start + lastLapEnd), distance);
        }
        return true;
    }

    private boolean tryGrow(int index, int length) {
        return pages != null && unreadBytes() + length < BURST_BYTES && pages.tryGrowNow(index + length + LINE);
    }

    private int endOfPagesFrom(int index) {
        return pages == null ? capacity : pages.lease(position(), lap, index);
    }

    /** Whether unread records of the last lap lie ahead. */
    private boolean isBehindReader() {
        return head < lap && index() < lastLapEnd;
    }

    private void loadHead() {
        // Acquire: pairs with the store in HeaderRingReader.report.
        long loaded = Raw.getLongAcquire(this, start + capacity + HEAD_OFFSET);
        if (loaded > lap + index() || loaded < head || loaded % LINE != 0) {
            throw new CorruptFileException(
                    memory, "its reader is at " + loaded + " and its writer at " + (lap + index()));
        }
        head = loaded;
    }

    private int headIndex() {
        return (int) head & capacity - 1;
    }

    private int index() {
        return (int) (address() - start);
    }
}
