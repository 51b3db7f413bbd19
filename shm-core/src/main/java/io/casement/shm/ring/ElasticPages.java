package io.casement.shm.ring;

import static io.casement.shm.os.VirtualMemory.PAGE_BYTES;

import io.casement.shm.wait.Deadline;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import org.agrona.BitUtil;

/**
 * Decides how much of an elastic ring has real pages. Both of the writing process's threads take part, and the reader
 * does not.
 *
 * <p>The writer touches only what it has {@linkplain #lease leased}. It stores the end of its lease and then loads the
 * size. To shrink, the background thread stores the size and then loads the end of the lease. So either the writer sees
 * that the pages are going, or they are spared. The monitor keeps the system calls of the two apart.
 */
public final class ElasticPages {
    /** Two of the longest record. A ring that shrinks while its writer is idle keeps this much beside its minimum. */
    static final int LEASE_BYTES = 68 * 1024;

    /** The writer's own steps, each of which takes some 30 microseconds. */
    private static final int BURST_STEP_BYTES = 32 * 1024;

    /** The background thread's steps, which are short in case it has taken the writer's CPU. */
    private static final int STREAM_STEP_BYTES = 512 * 1024;

    static final int MIN_SAMPLE_BYTES = 1 << 20;
    private static final int MAX_GROWTH_FACTOR = 4;

    /** A stream earns a ring that it takes this long to go round, by which time the reader has let go of its lines. */
    private static final long LAP_NANOS = TimeUnit.MILLISECONDS.toNanos(8);

    /** A ring is idle if its writer has not gone round it in this time. */
    static final long IDLE_NANOS = TimeUnit.SECONDS.toNanos(1);

    private static final long RETRY_NANOS = TimeUnit.MILLISECONDS.toNanos(10);

    /** The file behind a ring. Offsets are from the start of the ring. */
    public interface Backing {
        /** Gives a range real pages, and maps them. False if there is no room. */
        boolean tryAllocate(int offset, int length);

        void free(int offset, int length);

        /** How much may be allocated before the file system is short of room. Negative if it is already. */
        long spareBytes();
    }

    private final RingSize limits;
    private final Backing backing;
    private final Consumer<BooleanSupplier> background;
    private final LongSupplier bytesReceived;
    private final BooleanSupplier growth = this::growForStream;

    /** Everything below this has pages. Changed under the monitor. */
    private volatile int size;

    /** The head that the reader would have at the end of the writer's lease. */
    private volatile long leaseEnd;

    /** The size that the background thread is working towards, or 0. One that it cannot reach stays for a while. */
    private volatile int wanted;

    /** Nothing from here on has pages. Guarded by the monitor. */
    private int extent;

    // The writer's.
    private long sampleStart;
    private long receivedAtSampleStart;
    private long sampleStartNanos = Deadline.now();
    private long retryNanos;

    // The background thread's.
    private long reviewPosition;
    private long reviewNanos = Deadline.now();

    /**
     * @param background runs a task on the background thread, again and again until it gives true
     * @param bytesReceived a running total for the other direction. A conversation is quicker in a ring that stays in
     *     the cache, so only what exceeds this counts as a stream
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

    /** For the writer: the index up to which it may write from {@code index}, until its next lease. */
    int lease(long position, long lap, int index) {
        if (position - sampleStart >= Math.max(size, MIN_SAMPLE_BYTES)) {
            sampleRate(position);
        }
        int end = Math.min(index + LEASE_BYTES, limits.capacity());
        leaseEnd = lap + end;
        return Math.min(end, size);
    }

    /** For the writer, whose burst must not wait for the reader: makes the size at least {@code bytes}. */
    boolean tryGrowNow(int bytes) {
        if (bytes > limits.capacity() || !Deadline.hasPassed(retryNanos)) {
            return false;
        }
        boolean grown = tryGrowTo(Math.min(BitUtil.align(bytes, BURST_STEP_BYTES), limits.capacity()));
        retryNanos = grown ? Deadline.PASSED : Deadline.afterNanos(RETRY_NANOS);
        return grown;
    }

    /** On the background thread. A ring that has grown for a stream also shrinks if the file system is short. */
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

    /** Frees all but the minimum, and whatever lies between the reader and the end of the lease. */
    synchronized void shrink(long head) {
        int before = size;
        size = limits.minimum();
        long lap = head & -limits.capacity();
        long keptTo = leaseEnd - lap;
        if (keptTo > limits.capacity() || keptTo <= head - lap) {
            // The two are in different laps, so the ring is in use from end to end.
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

    private void sampleRate(long position) {
        long now = Deadline.now();
        long received = bytesReceived.getAsLong();
        long sampled = position - sampleStart;
        long streamed = Math.max(sampled - (received - receivedAtSampleStart), 0);
        long earned = streamed * LAP_NANOS / Math.max(now - sampleStartNanos, 1);
        long most = Math.clamp((long) MAX_GROWTH_FACTOR * size, MIN_SAMPLE_BYTES, limits.capacity());
        int target = (int) Long.highestOneBit(Math.min(earned, most));
        sampleStart = position;
        receivedAtSampleStart = received;
        sampleStartNanos = now;
        if (2 * streamed > sampled && target > Math.max(size, RingSize.NOMINAL) && wanted == 0) {
            wanted = target;
            background.accept(growth);
        }
    }

    /** One step, on the background thread. True if there is to be no other. */
    private boolean growForStream() {
        int target = wanted;
        int next = Math.min(size + STREAM_STEP_BYTES, target);
        if (backing.spareBytes() < STREAM_STEP_BYTES || !tryGrowTo(next)) {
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
