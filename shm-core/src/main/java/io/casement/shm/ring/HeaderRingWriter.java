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
 * Finds free space in a header ring, and decides where each lap ends.
 *
 * <p>In an elastic ring a lap ends where the allocated pages end, and a burst that the reader is not draining gets more
 * pages at once. If the writer has already wrapped, it pads over the previous lap's unread records and continues beyond
 * them:
 *
 * <pre>
 * | this lap | pad -----------------------------&gt; | this lap, in new pages |
 *            | head | unread from the last lap | pad to the end of the ring
 * </pre>
 */
public final class HeaderRingWriter extends RingWriter {
    /** The unread bytes up to which a burst grows the ring: the nominal size, plus what may be read but unreported. */
    private static final int BURST_BYTES = RingSize.NOMINAL + RingSize.NOMINAL / 8;

    private final Mapping memory;
    private final long start;
    private final int capacity;
    private final @Nullable ElasticPages pages;

    /** The value that the reader's head will have at the start of this lap. */
    private long lap;

    /** The index after the first line of the padding record that ended the previous lap. */
    private int lastLapEnd;

    /** The cached value of the reader's head. */
    private long head;

    private boolean wantsRoom;

    /**
     * Creates a writer that starts at the reader's head. The rest of the ring must be zeros.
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
     * Reserves space for a payload of up to {@link RingSize#maxPayload} bytes, wrapping or growing the ring if needed.
     *
     * @return the free bytes to pass to {@link #allow}, which include this record, or 0 if the ring is too full
     * @throws CorruptFileException if the reader's head is invalid
     */
    public long reserve(int payloadLength) {
        int length = RecordLayout.recordLength(payloadLength);
        if (pages != null) {
            pages.sampleIfDue(position(), length);
        }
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

    /** Returns whether the writer has just wrapped and the reader has not. That alone can block a record. */
    public boolean awaitsWrap() {
        return index() == 0 && head < lap;
    }

    /** Returns the bytes that are published and not yet reported as read. Any thread may call this. */
    public long unreadBytes() {
        return Math.clamp(position() - Raw.getLongAcquire(this, start + capacity + CONSUMED_OFFSET), 0, capacity);
    }

    /** Returns the current maximum length of a lap. Any thread may call this. */
    public int size() {
        return pages == null ? capacity : pages.size();
    }

    /** Frees the unused pages of an idle elastic ring. Runs on the conductor. */
    public void shrinkIfIdle() {
        if (pages != null) {
            pages.shrinkIfIdle(position(), Raw.getLongAcquire(this, start + capacity + HEAD_OFFSET));
        }
    }

    private int room() {
        int end = endOfPagesFrom(index());
        return (isBehindReader() ? Math.min(end, headIndex()) : end) - index();
    }

    /** Wraps, grows or skips past the reader, to make space for a record. Returns false if none is possible. */
    private boolean makeRoom(int length) {
        if (isBehindReader() && index() + length >= headIndex()) {
            return tryPassReader(length);
        }
        boolean mayWrap = head > lap;
        if (mayWrap && headIndex() > length) {
            return wrap();
        }
        // A record that is longer than the space before this index fits only after the reader has wrapped too.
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
        return pages == null ? capacity : pages.lease(lap, index);
    }

    /** Returns whether unread records of the previous lap lie ahead of the writer's index. */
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
