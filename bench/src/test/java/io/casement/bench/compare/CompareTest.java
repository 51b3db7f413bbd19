package io.casement.bench.compare;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.google.gson.Gson;
import io.casement.shm.os.Cpus;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import picocli.CommandLine;

/** Checks that the JVM systems run and are reported in full. No test asserts a speed or runs Open MPI. */
@Tag("slow")
class CompareTest {
    private static final String ROUND_TRIP = "round-trip.in-place.32";
    private static final String ONE_WAY = "one-way.topic.1M";

    private record Report(List<Double> percentiles, Map<String, Results> cases, List<WarmUp.Start> starts) {}

    @Test
    void eachSystemRunsAndIsPlotted(@TempDir Path out) throws IOException {
        assumeTrue(Cpus.allowed().size() >= 2, "Each side needs a CPU");
        int status = new CommandLine(new Compare())
                .execute(
                        "--smoke",
                        "--passes=1",
                        "--rounds=1",
                        "--only=round-trip.in-place.32,one-way.topic.1M,warm-up.tagged",
                        "--without=spin,after,4m,16m",
                        "--out=" + out);
        assertThat(status).isZero();
        String[] systems = {"Casement", "Aeron", "Chronicle Queue", "Unix socket"};
        Report report = new Gson().fromJson(Files.readString(out.resolve("results.json")), Report.class);
        assertHasEveryMeasurement(report);
        assertThat(Files.readString(out.resolve("tables.md")))
                .contains(systems)
                .contains("0.8 near, 0.9 far: ", "1M/s, topic: p50", "1M/s, topic: p99", "to full speed");
        assertPlotsEachSystemAtItsLevel(
                Files.readString(out.resolve("latency-by-percentile.svg")),
                report.cases.get(ROUND_TRIP).rounds().getFirst());
        assertThat(out.toFile().list())
                .as("the files, which include no plot without data")
                .containsExactlyInAnyOrder("results.json", "tables.md", "latency-by-percentile.svg");
    }

    /** The host decides the level that each batch meets, so the systems to expect come from the batches. */
    private static void assertPlotsEachSystemAtItsLevel(String plot, Map<String, ProcessPair.Batch> round) {
        assertThat(plot).doesNotContain("NaN");
        assertThat(round.values()).anyMatch(batch -> plot.contains("(floor: " + batch.distance().title + ")"));
        round.forEach((contender, batch) -> assertThat(plot.contains(contender.split(",", 2)[0]))
                .as("whether the plot has %s", contender)
                .isEqualTo(plot.contains("(floor: " + batch.distance().title + ")")));
    }

    private static void assertHasEveryMeasurement(Report report) {
        assertThat(report.cases).containsOnlyKeys(ROUND_TRIP, ONE_WAY);

        Results roundTrips = report.cases.get(ROUND_TRIP);
        String[] contenders = {"Casement", "Aeron, 1m terms", "Chronicle Queue", "Unix socket"};
        assertThat(roundTrips.rounds()).hasSize(1);
        assertThat(roundTrips.rounds().getFirst())
                .containsOnlyKeys(contenders)
                .allSatisfy((_, batch) -> assertThat(List.of(batch.nanos(), batch.floorBefore(), batch.floorAfter()))
                        .allMatch(time -> time > 0));
        assertThat(roundTrips.rounds().getFirst().values())
                .allSatisfy(batch -> assertThat(batch.percentiles())
                        .hasSameSizeAs(report.percentiles)
                        .isSorted()
                        .allMatch(time -> time > 0));

        Results feed = report.cases.get(ONE_WAY);
        assertThat(feed.rounds().getFirst().get("Casement").figures())
                .as("the feed's own figures")
                .containsExactlyElementsOf(Stream.of(50.0, 90.0, 99.0)
                        .map(percentile -> feed.percentileOf("Casement", report.percentiles.indexOf(percentile)))
                        .toList());

        assertThat(report.starts)
                .extracting(WarmUp.Start::id, WarmUp.Start::contender)
                .containsExactly(tuple("round-trip.tagged", "Casement"));
    }
}
