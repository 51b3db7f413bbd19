package io.casement.bench.compare;

import static org.assertj.core.api.Assertions.assertThat;

import io.casement.tools.bench.Plots;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** Checks the ratios and verdicts that the comparison publishes, from invented times. */
class TablesTest {
    private static final double NEAR = 100;
    private static final double FAR = 400;

    @Test
    void theRatioIsTheMedianOverTheRoundsAgainstTheFastestReference() {
        assertThat(tablesOf(List.of(round(NEAR, 120, 200), round(NEAR, 150, 300), round(NEAR, 900, 250))))
                .contains("| 150 | Aeron | 250 | 0.60 | 0.8 near, 0.9 far: met |");
    }

    @Test
    void eachCpuDistanceHasItsOwnTarget() {
        assertThat(tablesOf(List.of(round(NEAR, 170, 200)))).contains("| 0.85 | 0.8 near, 0.9 far: **missed** |");
        assertThat(tablesOf(List.of(round(FAR, 850, 1000)))).contains("| 0.85 | 0.8 near, 0.9 far: met |");
    }

    @Test
    void batchesWithDifferentFloorsAreNotCompared() {
        assertThat(tablesOf(List.of(Map.of("Casement", batch(NEAR, 150), "Aeron, 1m terms", batch(FAR, 1000)))))
                .contains("| - / - | 0.8 near, 0.9 far: not measured |");
    }

    @Test
    void aPlotHasEverySystemThatMetItsLevelOfTheFloorAndNoOther() {
        Map<String, ProcessPair.Batch> round = Map.of(
                "Casement", batch(FAR, 500),
                "Aeron, 1m terms", batch(FAR, 700),
                "Chronicle Queue", batch(FAR, 2000),
                "Unix socket", batch(NEAR, 9000));

        assertThat(Charts.of(Map.of("round-trip.in-place.32", new Results(List.of(round))))
                        .get("latency-by-percentile")
                        .toSvg())
                .contains("(floor: far)", "Casement", "Aeron", "Chronicle Queue")
                .doesNotContain("Unix socket");
    }

    private static String tablesOf(List<Map<String, ProcessPair.Batch>> rounds) {
        return new Tables(Map.of("round-trip.in-place.32", new Results(rounds)), List.of()).of(true);
    }

    private static Map<String, ProcessPair.Batch> round(double floor, double casement, double fastestAeron) {
        return Map.of(
                "Casement", batch(floor, casement),
                "Aeron, 1m terms", batch(floor, 2 * fastestAeron),
                "Aeron, 4m terms", batch(floor, fastestAeron),
                "Aeron, 16m terms", batch(floor, 3 * fastestAeron));
    }

    private static ProcessPair.Batch batch(double floor, double nanos) {
        return new ProcessPair.Batch(nanos, floor, floor, List.of(), Plots.PERCENTILES);
    }
}
