package io.casement.bench.compare;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.casement.shm.os.Cpus;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import picocli.CommandLine;

/** That the systems on the JVM run and check their messages, and never how fast. Open MPI is left to bench/compare. */
class CompareTest {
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
        assertThat(Files.readString(out.resolve("results.json"))).contains(systems);
        assertThat(Files.readString(out.resolve("tables.md")))
                .contains(systems)
                .contains("0.8 near, 0.9 far: ", "1M/s, topic: p50", "1M/s, topic: p99", "to full speed");
        assertThat(Files.readString(out.resolve("latency-by-percentile.svg")))
                .contains(systems)
                .doesNotContain("NaN");
    }
}
