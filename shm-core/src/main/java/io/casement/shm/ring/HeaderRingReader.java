package io.casement.shm.ring;

import static io.casement.shm.ring.HeaderRingLayout.CONSUMED_OFFSET;
import static io.casement.shm.ring.HeaderRingLayout.HEAD_OFFSET;
import static io.casement.shm.ring.HeaderRingLayout.WANTS_ROOM_OFFSET;

import io.casement.shm.memory.CorruptFileException;
import io.casement.shm.memory.Mapping;
import io.casement.shm.raw.Raw;

/**
 * Reads a header ring lap after lap, and reports its progress to the writer. It need not know if the ring is elastic.
 */
public final class HeaderRingReader extends RingReader {
    /** The link that a reader belongs to. */
    public interface Listener {
        /** The reader has stored its position. {@code writerWaits} if the writer had been refused room. */
        void onReport(boolean writerWaits);

        /** The ring holds nonsense, and shows no more records. */
        void onCorrupt(CorruptFileException cause);
    }

    /** Far more than claims that were given up can leave. Endless padding would send the reader round for ever. */
    private static final int MAX_PADDINGS_IN_A_ROW = 64;

    private final Mapping memory;
    private final long start;
    private final int capacity;
    private final int reportBytes;
    private final Listener listener;

    /** The head at the start of this lap. */
    private long lap;

    private long nextReport;
    private long nextCheckpoint;
    private int paddingsInARow;
    private boolean stopped;

    /** Reports after every {@code reportBytes}, at the end of a lap, and when it has drained the ring. */
    public HeaderRingReader(Mapping memory, long offset, int capacity, int reportBytes, Listener listener) {
        super(memory);
        this.memory = memory;
        this.capacity = capacity;
        this.reportBytes = reportBytes;
        this.listener = listener;
        start = memory.addressOf(offset, HeaderRingLayout.bytes(capacity));
        long head = Raw.getLongAcquire(this, start + capacity + HEAD_OFFSET) & -RecordLayout.LINE;
        lap = head & -capacity;
        nextReport = reportBytes;
        moveTo(start + head - lap, start + capacity);
    }

    /** Whether {@link #checkpoint} must be called, once the records that have been passed are no longer being read. */
    public boolean isCheckpointDue() {
        return position() >= nextCheckpoint;
    }

    /** Reports to the writer if that is due. */
    public void checkpoint() {
        if (position() >= nextReport) {
            nextReport = position() + reportBytes;
            report();
        }
        nextCheckpoint = nextReport;
    }

    /** Lets the owner hang a limit of its own on the comparison that each record makes anyway. */
    public void checkpointWithin(long bytes) {
        nextCheckpoint = Math.min(nextCheckpoint, position() + bytes);
    }

    /** Shows no more records. */
    public void stop() {
        stopped = true;
        moveTo(address(), address());
    }

    @Override
    protected long onIrregular(long header) {
        if (stopped) {
            return NOTHING;
        }
        long target = address() + RecordLayout.length(header);
        long end = start + capacity;
        if (!RecordLayout.isPadding(header) || target > end || paddingsInARow > MAX_PADDINGS_IN_A_ROW) {
            stop();
            listener.onCorrupt(new CorruptFileException(
                    memory,
                    "the record at position " + head() + " has length " + RecordLayout.length(header) + " and type "
                            + (header >> Integer.SIZE)));
            return NOTHING;
        }
        lap += target == end ? capacity : 0;
        moveTo(target == end ? start : target, end);
        report();
        paddingsInARow++;
        long next = peek();
        paddingsInARow--;
        return next;
    }

    @Override
    protected void onDrained() {
        report();
    }

    private long head() {
        return lap + address() - start;
    }

    private void report() {
        long trailer = start + capacity;
        Raw.putLongRelease(this, trailer + CONSUMED_OFFSET, position());
        // Release: pairs with the load in HeaderRingWriter.loadHead.
        Raw.putLongRelease(this, trailer + HEAD_OFFSET, head());
        listener.onReport(Raw.getLongAcquire(this, trailer + WANTS_ROOM_OFFSET) != 0);
    }
}
