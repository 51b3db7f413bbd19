package io.casement.shm.ring;

import static io.casement.shm.os.VirtualMemory.PAGE_BYTES;
import static org.assertj.core.api.Assertions.assertThat;

import io.casement.shm.memory.Mapping;
import java.lang.foreign.MemorySegment;
import java.util.BitSet;

/**
 * Stands in for a sparse file. A page that is not allocated holds bytes that are no header and no payload, so a reader
 * of it fails, and whatever was written to it is found when it is allocated or checked.
 */
final class PoisonedPages implements ElasticPages.Backing {
    private static final byte POISON = (byte) 0xAA;
    private static final MemorySegment POISONED_PAGE =
            MemorySegment.ofArray(new byte[PAGE_BYTES]).fill(POISON);

    boolean isFull;
    long spareBytes;

    private final RingSize size;
    private final MemorySegment ring;
    private final BitSet allocated = new BitSet();

    PoisonedPages(Mapping memory, RingSize size) {
        this.size = size;
        ring = memory.segment(0, size.capacity(), true);
        ring.asSlice(size.minimum()).fill(POISON);
        allocated.set(0, size.minimum() / PAGE_BYTES);
    }

    @Override
    public boolean tryAllocate(int offset, int length) {
        requireElastic(offset, length);
        int end = (offset + length) / PAGE_BYTES;
        for (int page = allocated.nextClearBit(offset / PAGE_BYTES); page < end; page = allocated.nextClearBit(page)) {
            if (isFull) {
                return false;
            }
            assertPoisoned(page);
            bytesOf(page).fill((byte) 0);
            allocated.set(page);
        }
        return true;
    }

    @Override
    public void free(int offset, int length) {
        requireElastic(offset, length);
        for (int page = offset / PAGE_BYTES; page < (offset + length) / PAGE_BYTES; page++) {
            if (allocated.get(page)) {
                bytesOf(page).fill(POISON);
                allocated.clear(page);
            }
        }
    }

    @Override
    public long spareBytes() {
        return isFull ? -1 : spareBytes;
    }

    int allocatedBytes() {
        return allocated.cardinality() * PAGE_BYTES;
    }

    boolean isAllocated(long offset) {
        return allocated.get((int) (offset / PAGE_BYTES));
    }

    void assertHolesUntouched() {
        for (int page = 0; page < size.capacity() / PAGE_BYTES; page++) {
            if (!allocated.get(page)) {
                assertPoisoned(page);
            }
        }
    }

    private void assertPoisoned(int page) {
        assertThat(bytesOf(page).mismatch(POISONED_PAGE))
                .as("the first byte written in page %d while it had no memory", page)
                .isEqualTo(-1);
    }

    private void requireElastic(int offset, int length) {
        assertThat((offset | length) % PAGE_BYTES).isZero();
        assertThat(offset).isBetween(size.minimum(), size.capacity() - length);
    }

    private MemorySegment bytesOf(int page) {
        return ring.asSlice((long) page * PAGE_BYTES, PAGE_BYTES);
    }
}
