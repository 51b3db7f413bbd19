package io.casement.engine;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class HeadStartTest {
    private long now;
    private long received;
    private long sent;
    private final HeadStart headStart = new HeadStart(() -> now);

    @Test
    void aShortBurstIsNeverDelayed() {
        for (int message = 1; message < HeadStart.MIN_RUN; message++) {
            assertThat(spinsAfter(1)).isZero();
        }
        assertThat(spinsAfter(1)).isEqualTo(HeadStart.SPINS_PER_MESSAGE);
    }

    @Test
    void itComesOnceForEachBatchAndIsBounded() {
        assertThat(spinsAfter(1_000_000)).isEqualTo(HeadStart.MAX_SPINS);
        assertThat(spinsAfter(0)).isZero();
    }

    @Test
    void messagesThatAreAnsweredAreNeverDelayed() {
        for (int round = 0; round < 2 * HeadStart.MIN_RUN; round++) {
            sent++;
            assertThat(spinsAfter(HeadStart.MIN_RUN)).isZero();
        }
    }

    @Test
    void aFloodEndsWithItsFirstSlowBatch() {
        assertThat(spinsAfter(HeadStart.MIN_RUN)).isPositive();
        for (int burst = 0; burst < 2 * HeadStart.MIN_RUN; burst++) {
            now += 101 * HeadStart.MAX_NANOS_PER_MESSAGE;
            assertThat(spinsAfter(100)).isZero();
        }
    }

    private int spinsAfter(long batch) {
        received += batch;
        return headStart.spinsAfterEmptyLook(received, sent);
    }
}
