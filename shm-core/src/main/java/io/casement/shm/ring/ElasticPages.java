package io.casement.shm.ring;

import static io.casement.shm.os.VirtualMemory.PAGE_BYTES;

import io.casement.shm.wait.Deadline;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import org.agrona.BitUtil;

/**
 * Grows and shrinks the part of an elastic ring that is backed by pages. The writer's thread and its endpoint's
 * conductor (the background thread) take part. The reader does not.
 *
 * <p>The writer touches only the range that it has {@linkplain #lease leased}. It stores the end of its lease and then
 * loads the size. To shrink, the conductor stores the size and then loads the end of the lease. All four accesses are
 * volatile, so either the writer sees the smaller size or the conductor keeps the leased pages. The monitor serialises
 * the two threads' system calls.
 */
public final class ElasticPages {
    /**
     * Space for two of the longest record. A ring that shrinks while its writer is idle keeps this beyond its minimum.
     */
    static final int LEASE_BYTES = 68 * 1024;

    /** The growth step on the writer's thread, which takes about 30 microseconds. */
    private static final int BURST_STEP_BYTES = 32 * 1024;

    /** The growth step on the conductor, kept short in case the conductor has preempted the writer. */
    private static final int BACKGROUND_STEP_BYTES = 512 * 1024;

    static final int MIN_SAMPLE_BYTES = 1 << 20;
    private static final int MAX_GROWTH_FACTOR = 4;

    /** A stream's ring grows until a lap takes this long, by when its lines have left the reader's cache. */
    private static final long LAP_NANOS = TimeUnit.MILLISECONDS.toNanos(8);

    /** Traffic that writes less than this in the time of a lap is too slow to gain from a larger ring. */
    private static final int MIN_EARNED_BYTES = 2 * RingSize.NOMINAL;

    /**
     * Traffic that is answered is faster in a ring that stays in the cache. But the end of a lap costs about as much as
     * a record, so large records get room for this many, up to the nominal size.
     */
    private static final int ANSWERED_RECORDS_PER_LAP = 128;

    /** A ring is idle if its writer has not completed a lap in this time. */
    static final long IDLE_NANOS = TimeUnit.SECONDS.toNanos(1);

    private static final long RETRY_NANOS = TimeUnit.MILLISECONDS.toNanos(10);

    /** The file behind a ring. Offsets are from the start of the ring. */
    public interface Backing {
        /** Allocates and maps the pages of a range. Returns false if the file system is full. */
        boolean tryAllocate(int offset, int length);

        void free(int offset, int length);

        /**
         * Returns the bytes that may be allocated before the file system is low on space. Negative if it already is.
         */
        long spareBytes();
    }

    private final RingSize limits;
    private final Backing backing;
    private final Consumer<BooleanSupplier> background;
    private final LongSupplier bytesReceived;
    private final BooleanSupplier growth = this::growOneStep;

    /** Every offset below this is backed by pages. Written under the monitor. */
    private volatile int size;

    /** The end of the writer's lease, in the units of the reader's head: laps times the capacity, plus an index. */
    private volatile long leaseEnd;

    /**
     * The size that the conductor is growing the ring to, or 0. An unreachable target stays until the next idle check,
     * which delays the retry.
     */
    private volatile int wanted;

    /** No offset from here on is backed by pages. Guarded by the monitor. */
    private int extent;

    // Owned by the writer's thread.
    private long sampleStart;
    private long receivedAtSampleStart;
    private long sampleStartNanos = Deadline.now();
    private long retryNanos;

    // Owned by the conductor.
    private long reviewPosition;
    private long reviewNanos = Deadline.now();

    /**
     * Starts at the minimum size.
     *
     * @param background runs a task on the conductor, repeatedly until it returns true
     * @param bytesReceived a running total for the opposite direction. Only the bytes sent in excess of this count as
     *     a stream
     */
    public ElasticPages(
            RingSize limits, Backing backing, Consumer<BooleanSupplier> background, LongSupplier bytesReceived) {
        this.limits = limits;
        this.backing = backing;
        this.background = background;
        this.bytesReceived = bytesReceived;
        size = limits.minimum();
        extent = size;
    }

    int size() {
        return size;
    }

    /** Asks the conductor for the pages that the traffic has earned, if enough has been written to judge that. */
    void sampleIfDue(long position, int recordLength) {
        if (position - sampleStart >= Math.max(size, MIN_SAMPLE_BYTES)) {
            sampleRate(position, recordLength);
        }
    }

    /** Leases a range from {@code index} to the writer, until its next lease. Returns the index of the range's end. */
    int lease(long lap, int index) {
        int end = Math.min(index + LEASE_BYTES, limits.capacity());
        leaseEnd = lap + end;
        return Math.min(end, size);
    }

    /** Grows to at least {@code bytes} on the writer's thread, so that a burst need not wait for the reader. */
    boolean tryGrowNow(int bytes) {
        if (bytes > limits.capacity() || !Deadline.hasPassed(retryNanos)) {
            return false;
        }
        boolean grown = tryGrowTo(Math.min(BitUtil.align(bytes, BURST_STEP_BYTES), limits.capacity()));
        retryNanos = grown ? Deadline.PASSED : Deadline.afterNanos(RETRY_NANOS);
        return grown;
    }

    /** Shrinks an idle ring, or one grown for a stream if the file system is low on space. Runs on the conductor. */
    void shrinkIfIdle(long position, long head) {
        long now = Deadline.now();
        if (now - reviewNanos >= IDLE_NANOS) {
            boolean idle = position - reviewPosition < size;
            reviewNanos = now;
            reviewPosition = position;
            wanted = 0;
            if (idle || (size > MIN_SAMPLE_BYTES && backing.spareBytes() < -limits.capacity())) {
                shrink(head);
            }
        }
    }

    /** Frees every page except the minimum and those between the reader's head and the end of the lease. */
    synchronized void shrink(long head) {
        int before = size;
        size = limits.minimum();
        long lap = head & -limits.capacity();
        long keptTo = leaseEnd - lap;
        if (keptTo > limits.capacity() || keptTo <= head - lap) {
            // The head and the lease are in different laps, so the whole ring is in use.
            size = before;
            return;
        }
        int end = BitUtil.align((int) keptTo, PAGE_BYTES);
        free(limits.minimum(), Math.min((int) (head - lap) & -PAGE_BYTES, extent));
        free(Math.max(end, limits.minimum()), extent);
        extent = Math.clamp(end, limits.minimum(), extent);
    }

    private void free(int from, int to) {
        if (from < to) {
            backing.free(from, to - from);
        }
    }

    private void sampleRate(long position, int recordLength) {
        long now = Deadline.now();
        long received = bytesReceived.getAsLong();
        long sampled = position - sampleStart;
        long streamed = sampled - (received - receivedAtSampleStart);
        boolean isStream = 2 * streamed > sampled;
        long earned = (isStream ? streamed : sampled) * LAP_NANOS / Math.max(now - sampleStartNanos, 1);
        long most = isStream
                ? Math.clamp((long) MAX_GROWTH_FACTOR * size, MIN_SAMPLE_BYTES, limits.capacity())
                : Math.min((long) ANSWERED_RECORDS_PER_LAP * recordLength, RingSize.NOMINAL);
        int target = (int) Long.highestOneBit(Math.min(earned, most));
        sampleStart = position;
        receivedAtSampleStart = received;
        sampleStartNanos = now;
        if (earned >= MIN_EARNED_BYTES && target > size && wanted == 0) {
            wanted = target;
            background.accept(growth);
        }
    }

    /** Grows by one step, on the conductor. Returns true if growth has finished or cannot continue. */
    private boolean growOneStep() {
        int target = wanted;
        int next = Math.min(size + BACKGROUND_STEP_BYTES, target);
        if (backing.spareBytes() < BACKGROUND_STEP_BYTES || !tryGrowTo(next)) {
            return true;
        }
        if (next == target) {
            wanted = 0;
        }
        return next == target;
    }

    private synchronized boolean tryGrowTo(int bytes) {
        if (bytes > size && backing.tryAllocate(size, bytes - size)) {
            extent = Math.max(extent, bytes);
            size = bytes;
        }
        return bytes <= size;
    }
}
