package io.casement.engine;

import static java.util.Objects.requireNonNull;

import io.casement.shm.domain.HeapFile;
import io.casement.shm.memory.ExtentAllocator.Extent;
import io.casement.shm.memory.Mapping;
import io.casement.transport.Link;
import io.casement.util.Pool;
import org.agrona.collections.Long2ObjectHashMap;
import org.jspecify.annotations.Nullable;

/**
 * The buffers that have been handed over one link, either way. A lost link is not released while any is out: a borrower
 * needs its mapping, and a lender may reuse the memory only when the borrower has let go or died.
 */
final class Loans {
    private final Connection connection;
    private final Link link;
    private final Heap heap;
    private final Long2ObjectHashMap<Extent> lent = new Long2ObjectHashMap<>();

    private final Pool<HeapBuffer> buffers = new Pool<>(this::newBuffer, Pool.QUARANTINE);
    private long borrowed;

    Loans(Connection connection) {
        this.connection = connection;
        link = connection.link;
        heap = connection.engine.heap;
    }

    /** A buffer has gone to the peer: as a loan if it is ours, and home if it is the peer's. */
    void onGiven(HeapBuffer gift) {
        if (gift.isBorrowed()) {
            borrowed--;
        } else {
            lent.put(gift.offset(), gift.extent());
            heap.countLent(gift.extent().size());
        }
        gift.invalidate();
    }

    /** A handle to what the peer has handed over, or null, with the link failed, if there is no such memory. */
    @Nullable
    HeapBuffer borrow(long offset, long length) {
        Mapping memory = link.peerHeap();
        if (memory == null || offset < HeapFile.START || length < 0 || length > memory.length() - offset) {
            link.fail("it hands over " + length + " bytes at " + offset + " of a heap that is missing or shorter");
            return null;
        }
        borrowed++;
        return buffers.take().open(offset, length, null);
    }

    /** A handle to a buffer of ours that the peer has handed back, or null with the link failed. */
    @Nullable
    HeapBuffer takeBack(long offset, long length) {
        Extent extent = endLoan(offset, length);
        return extent == null ? null : heap.wrap(extent, length);
    }

    void onReturned(long offset) {
        Extent extent = endLoan(offset, 0);
        if (extent != null) {
            heap.free(extent);
        }
    }

    void giveBack(long offset) {
        borrowed--;
        link.sendControl(Frames.RETURNED, offset);
        if (connection.isLost()) {
            connection.engine.poller.activate(connection);
        }
    }

    /** For a lost link: reclaims what it can, and gives true once nothing is out. */
    boolean settle() {
        if (!lent.isEmpty() && link.isReleasedByPeer()) {
            for (Extent extent : lent.values()) {
                heap.countLent(-extent.size());
                heap.free(extent);
            }
            lent.clear();
        }
        return borrowed == 0 && lent.isEmpty();
    }

    private @Nullable Extent endLoan(long offset, long length) {
        Extent extent = lent.get(offset);
        if (extent == null || length < 0 || length > extent.size()) {
            link.fail("it gives back " + length + " bytes at " + offset + ", which it was never given");
            return null;
        }
        lent.remove(offset);
        heap.countLent(-extent.size());
        return extent;
    }

    private HeapBuffer newBuffer() {
        return new HeapBuffer(connection.engine, requireNonNull(link.peerHeap()), this, buffers);
    }
}
