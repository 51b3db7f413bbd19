package io.casement.shm.os;

/** Maps and unmaps address ranges. */
public final class VirtualMemory {
    public static final int PAGE_BYTES = 4096;

    private static final int READ_WRITE = 3;
    private static final int MAP_SHARED = 0x1;
    private static final int MAP_FIXED = 0x10;
    private static final int MAP_POPULATE = 0x8000;
    private static final int MAP_PRIVATE_ANONYMOUS_NORESERVE = 0x2 | 0x20 | 0x4000;

    private static final int MADV_HUGEPAGE = 14;
    private static final int MADV_POPULATE_WRITE = 23;
    private static final long HUGE_PAGE_BYTES = 2 << 20;

    private VirtualMemory() {}

    public static long mapFile(OpenFile file, long length, boolean touchPages) {
        int flags = MAP_SHARED | (touchPages ? MAP_POPULATE : 0);
        return map(0, length, flags, file.descriptor(), file.path().toString());
    }

    /**
     * Gives a range of a new file huge pages, on a tmpfs that has them only for those who ask. One that always has them
     * needs no asking, and on any other this just gives it pages. Failure is left for the allocation that follows to
     * report.
     */
    public static void adviseHugePages(OpenFile file, long offset, long length) {
        if (length >= HUGE_PAGE_BYTES) {
            long address = mapFile(file, offset + length, false);
            if (Libc.call("madvise", address + offset, length, MADV_HUGEPAGE) == 0) {
                Libc.call("madvise", address + offset, length, MADV_POPULATE_WRITE);
            }
            unmap(address, offset + length);
        }
    }

    public static long mapAnonymous(long length) {
        return map(0, length, MAP_PRIVATE_ANONYMOUS_NORESERVE, -1, "private memory");
    }

    /** Puts private zero pages in place of a range in one step, so that a thread still using it cannot fault. */
    public static void overlay(long address, long length) {
        map(address, length, MAP_PRIVATE_ANONYMOUS_NORESERVE | MAP_FIXED, -1, "private memory");
    }

    public static void unmap(long address, long length) {
        Libc.call("munmap", address, length);
    }

    private static long map(long at, long length, int flags, int descriptor, String what) {
        long address = Libc.callForLong("mmap", at, length, READ_WRITE, flags, descriptor, 0);
        if (address < 0) {
            throw Libc.failure("map " + length + " bytes of " + what, (int) -address);
        }
        return address;
    }
}
