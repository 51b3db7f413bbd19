package io.casement.shm.ring;

import static org.assertj.core.api.Assertions.assertThat;

import io.casement.shm.memory.Mapping;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** When an elastic ring grows and shrinks. A fast stream here is one that no delay of the test could make slow. */
class ElasticPagesTest {
    private static final int KIB = 1024;
    private static final int MIB = 1024 * KIB;
    private static final RingSize SIZE = RingSize.ELASTIC;
    private static final long FLOOD_BYTES = 1L << 39;

    /** Pages, and a record of what they asked of their file and of the background thread. Ranges are in KiB. */
    private static final class Ring implements ElasticPages.Backing {
        final List<String> calls = new ArrayList<>();
        final List<BooleanSupplier> tasks = new ArrayList<>();
        final ElasticPages pages = new ElasticPages(SIZE, this, tasks::add, this::sampleReceived);
        long received;
        int samples;
        long position;
        int recordLength = RecordLayout.LINE;
        long spareBytes = Long.MAX_VALUE;
        boolean isFull;

        static Ring grownTo(int bytes) {
            Ring ring = new Ring();
            ring.pages.tryGrowNow(bytes);
            ring.pages.lease(0, 0);
            ring.calls.clear();
            return ring;
        }

        long sampleReceived() {
            samples++;
            return received;
        }

        void stream(long bytes) {
            position += bytes;
            pages.sampleIfDue(position, recordLength);
        }

        /** Runs the one task that is waiting to its end, and returns the size that results. */
        int runTask() {
            assertThat(tasks).hasSize(1);
            for (int step = 0; !tasks.removeIf(BooleanSupplier::getAsBoolean); step++) {
                assertThat(step).isLessThan(100);
            }
            return pages.size();
        }

        @Override
        public boolean tryAllocate(int offset, int length) {
            calls.add("allocate " + offset / KIB + "-" + (offset + length) / KIB);
            return !isFull;
        }

        @Override
        public void free(int offset, int length) {
            calls.add("free " + offset / KIB + "-" + (offset + length) / KIB);
        }

        @Override
        public long spareBytes() {
            return spareBytes;
        }
    }

    private final Ring ring = new Ring();
    private final ElasticPages pages = ring.pages;

    @Test
    void aBurstGrowsItInWholeStepsUpToItsCapacity() {
        assertThat(pages.tryGrowNow(65 * KIB)).isTrue();
        assertThat(pages.tryGrowNow(96 * KIB)).isTrue();
        assertThat(pages.tryGrowNow(SIZE.capacity() + 1)).isFalse();
        assertThat(pages.tryGrowNow(SIZE.capacity())).isTrue();

        assertThat(ring.calls).containsExactly("allocate 36-96", "allocate 96-16384");
    }

    @Test
    void aFullFileSystemIsAskedAgainButNotForEveryRecord() throws InterruptedException {
        ring.isFull = true;
        long start = System.nanoTime();
        for (int i = 0; i < 1000; i++) {
            assertThat(pages.tryGrowNow(64 * KIB)).isFalse();
        }
        assertThat((long) ring.calls.size()).isBetween(1L, 1 + (System.nanoTime() - start) / 10_000_000);

        ring.isFull = false;
        Thread.sleep(11);
        assertThat(pages.tryGrowNow(64 * KIB)).isTrue();
    }

    @Test
    void aFastStreamGrowsItFourfoldAtATimeInTheBackground() {
        ring.stream(FLOOD_BYTES);
        ring.stream(FLOOD_BYTES);
        assertThat(ring.calls).isEmpty();
        assertThat(ring.runTask()).isEqualTo(MIB);
        assertThat(ring.calls).containsExactly("allocate 36-548", "allocate 548-1024");

        for (int size : new int[] {4 * MIB, 16 * MIB}) {
            ring.stream(FLOOD_BYTES);
            assertThat(ring.runTask()).isEqualTo(size);
        }
        ring.stream(FLOOD_BYTES);
        assertThat(ring.tasks).isEmpty();
    }

    @Test
    void theRateIsSampledOnceForEachMebibyte() {
        for (int samples = 0; samples < 3; samples++) {
            ring.stream(MIB - 1);
            assertThat(ring.samples).isEqualTo(samples);
            ring.stream(1);
            assertThat(ring.samples).isEqualTo(samples + 1);
        }
    }

    @Test
    void aSlowStreamDoesNotGrowIt() throws InterruptedException {
        for (int sample = 0; sample < 3; sample++) {
            // At most 400 KiB in the time of a lap, which rounds down to the nominal size.
            Thread.sleep(20);
            ring.stream(MIB);
        }
        assertThat(ring.tasks).isEmpty();
    }

    @Test
    void onlyAStreamOfMoreThanTwiceWhatComesBackGrowsIt() {
        for (int sample = 0; sample < 2; sample++) {
            ring.received += FLOOD_BYTES / 2;
            ring.stream(FLOOD_BYTES);
            assertThat(ring.tasks).isEmpty();
        }
        ring.received += FLOOD_BYTES / 2 - 1;
        ring.stream(FLOOD_BYTES);
        assertThat(ring.tasks).hasSize(1);
    }

    @Test
    void answeredTrafficGrowsItOnlyForLargeRecordsAndToTheNominalSize() {
        assertThat(sizeAfterAnswered(KIB)).isEqualTo(128 * KIB);
        assertThat(sizeAfterAnswered(32 * KIB)).isEqualTo(RingSize.NOMINAL);
    }

    @Test
    void aStreamTakesNoStepThatTheFileSystemCannotSpare() {
        ring.stream(FLOOD_BYTES);
        ring.spareBytes = 512 * KIB;
        assertThat(ring.tasks.getFirst().getAsBoolean()).isFalse();
        ring.spareBytes--;
        assertThat(ring.runTask()).isEqualTo(548 * KIB);

        ring.stream(FLOOD_BYTES);
        assertThat(ring.tasks).as("tasks before the next review").isEmpty();
    }

    @Test
    void shrinkingSparesWhatLiesBetweenTheReaderAndTheEndOfTheLease() {
        Ring grown = Ring.grownTo(MIB);
        long lap = 3L * SIZE.capacity();
        assertThat(grown.pages.lease(lap, 501 * KIB)).isEqualTo(569 * KIB);
        grown.pages.shrink(lap + 203 * KIB);
        assertThat(grown.calls).containsExactly("free 36-200", "free 572-1024");
        assertThat(grown.pages.size()).isEqualTo(SIZE.minimum());

        grown.calls.clear();
        grown.pages.lease(lap + SIZE.capacity(), 0);
        grown.pages.shrink(lap + SIZE.capacity());
        assertThat(grown.calls).containsExactly("free 68-572");
    }

    @Test
    void nothingIsFreedWhileTheWriterIsALapAhead() {
        Ring grown = Ring.grownTo(MIB);
        grown.pages.lease(SIZE.capacity(), 0);
        grown.pages.shrink(500 * KIB);

        assertThat(grown.calls).isEmpty();
        assertThat(grown.pages.size()).isEqualTo(MIB);
    }

    @Test
    void nothingIsFreedForAHeadThatIsNotInsideTheLease() {
        Ring grown = Ring.grownTo(MIB);
        grown.pages.shrink(ElasticPages.LEASE_BYTES);

        assertThat(grown.calls).isEmpty();
    }

    @Test
    void aLeaseToTheVeryEndStillLetsItShrink() {
        Ring grown = Ring.grownTo(SIZE.capacity());
        grown.pages.lease(0, SIZE.capacity() - KIB);
        grown.pages.shrink(SIZE.capacity() - KIB);

        assertThat(grown.calls).containsExactly("free 36-16380");
    }

    /** The cases share one test so that they wait for a review together. */
    @Test
    void aReviewShrinksARingThatIsIdleOrLargeOnAShortFileSystem() throws InterruptedException {
        Ring idle = Ring.grownTo(MIB);
        Ring busy = Ring.grownTo(2 * MIB);
        Ring busyAndLarge = Ring.grownTo(2 * MIB);
        Ring busyAndSmall = Ring.grownTo(MIB);
        busy.spareBytes = -SIZE.capacity();
        busyAndLarge.spareBytes = busy.spareBytes - 1;
        busyAndSmall.spareBytes = busy.spareBytes - 1;
        Mapping memory = ModelRing.memoryFor(SIZE.capacity());
        HeaderRingWriter writer = new ModelRing(memory, SIZE, 0, idle.pages).writer;
        long start = System.nanoTime();
        Ring young = Ring.grownTo(MIB);
        young.pages.shrinkIfIdle(0, 0);
        assertThat(young.calls.isEmpty() || System.nanoTime() - start >= ElasticPages.IDLE_NANOS)
                .as("left alone until its first review")
                .isTrue();
        assertThat(writer.size()).isEqualTo(MIB);

        Thread.sleep(Duration.ofNanos(ElasticPages.IDLE_NANOS));
        writer.shrinkIfIdle();
        Stream.of(busy, busyAndLarge, busyAndSmall).forEach(each -> each.pages.shrinkIfIdle(each.pages.size(), 0));

        assertThat(Stream.of(idle, busy, busyAndLarge, busyAndSmall).map(each -> each.pages.size()))
                .containsExactly(SIZE.minimum(), 2 * MIB, SIZE.minimum(), MIB);

        Thread.sleep(Duration.ofNanos(ElasticPages.IDLE_NANOS));
        busy.pages.shrinkIfIdle(4 * MIB - 1, 0);
        assertThat(busy.pages.size()).as("after less than a lap").isEqualTo(SIZE.minimum());
    }

    private int sizeAfterAnswered(int recordLength) {
        ring.recordLength = recordLength;
        ring.received += FLOOD_BYTES;
        ring.stream(FLOOD_BYTES);
        return ring.runTask();
    }
}
