package io.casement.engine;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class HeadStartTest {
    private final HeadStart headStart = new HeadStart();
    private long received;
    private long sent;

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
    void aFeedWithPausesIsNeverDelayed() {
        for (int burst = 0; burst < 2 * HeadStart.MIN_RUN; burst++) {
            assertThat(spinsAfter(100)).isZero();
            for (int look = 0; look <= HeadStart.MAX_GAP; look++) {
                spinsAfter(0);
            }
        }
    }

    private int spinsAfter(long batch) {
        received += batch;
        return headStart.spinsAfterEmptyLook(received, sent);
    }
}
