package io.casement.tests.usage;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import io.casement.shm.os.Cpus;
import io.casement.tests.support.Child;
import io.casement.tests.support.Installed;
import io.casement.tests.support.OneHost;
import io.casement.tests.support.Privileges;
import io.casement.tests.support.Project;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** What the command prints, and never how fast anything was. */
class BenchTest extends OneHost {
    @Test
    @Timeout(value = 5, unit = TimeUnit.MINUTES)
    void everyCaseRunsAndChecksItsOwnResults() throws Exception {
        String json = box.start(Project.casement("bench", "--json", "--all", "--smoke"))
                .awaitSuccess(Duration.ofMinutes(5));
        List<JsonObject> results =
                JsonParser.parseString(json).getAsJsonObject().getAsJsonArray("results").asList().stream()
                        .map(JsonElement::getAsJsonObject)
                        .toList();

        assertThat(results)
                .extracting(result -> result.get("id").getAsString())
                .contains(
                        "floor",
                        "round-trip.in-place.32",
                        "rate.topic.8192",
                        "one-way.in-place.5M",
                        "fresh-link",
                        "round-trip.tagged",
                        "rate.tagged",
                        "window.fetch-add",
                        "journal.record");
        assertThat(results)
                .allSatisfy(
                        result -> assertThat(result.get("nanos").getAsDouble()).isPositive());
        assertThat(results.get(1).getAsJsonObject("latency").keySet()).contains("mean", "p50", "p99", "p999", "max");
    }

    @Test
    void printsATableEvenOnOneCpu() throws Exception {
        List<String> command = new ArrayList<>(
                List.of("taskset", "-c", Cpus.allowed().getFirst().toString()));
        command.addAll(Project.casement("bench", "--smoke", "--only", "round-trip.tagged"));
        assertThat(box.start(command).awaitSuccess())
                .contains("sharing one CPU", "p99.9", "x floor", "32 B round trip, tagged")
                .doesNotContain("\033", "in place");
    }

    @Test
    void aCaseIsWarmedUpAndThenRunInBatches() throws Exception {
        String json = box.start(Project.casement("bench", "--json", "--only", "floor"))
                .awaitSuccess();

        JsonObject floor = JsonParser.parseString(json)
                .getAsJsonObject()
                .getAsJsonArray("results")
                .get(0)
                .getAsJsonObject();
        assertThat(floor.getAsJsonArray("batches")).hasSizeBetween(5, 21);
    }

    @Test
    void theFabricsAreEachComparedWithTheirBareForm() throws Exception {
        Installed.systemLibfabric();
        Installed.program("fi_pingpong");
        List<String> command = new ArrayList<>(Privileges.withOwnNetwork());
        command.addAll(Project.casement("bench", "--fabric", "--smoke"));

        assertThat(box.start(command).awaitSuccess(Duration.ofSeconds(100)))
                .contains(
                        "over tcp",
                        "against bare NIO",
                        "over ofi",
                        "against fi_pingpong",
                        "against each flushed",
                        "against no such link");
    }

    @Test
    void aSweepAndAFixedRateArePlottedInOnePage(@TempDir Path folder) throws Exception {
        Path page = folder.resolve("my report.html");
        String table = box.start(Project.casement(
                        "bench", "--smoke", "--sweep", "--rate", "2k", "--duration", "50ms", "--html", page.toString()))
                .awaitSuccess();
        assertThat(table).contains("8 B stream", "16 MiB stream", "At the fixed rate of 2,000 a second");
        String html = Files.readString(page);
        assertThat(html).contains("16 MiB round trip", "at a fixed rate").doesNotContain("NaN", "Infinity");
        assertThat(html.split("<svg", -1)).hasSize(4);
    }

    @Test
    void anUnknownCaseIsRefusedWithTheList() throws Exception {
        Child bench = box.start(Project.casement("bench", "--only", "warp"));
        assertThat(bench.awaitExit()).isOne();
        assertThat(bench.output()).contains("\"warp\"", "window.put").hasLineCount(1);
    }

    @Test
    void theClassPathIsTheLibraryAndAgronaAlone() throws Exception {
        String printed = box.start(Project.casement("classpath")).awaitSuccess();
        assertThat(printed).hasLineCount(1);
        assertThat(printed.strip().split(":"))
                .hasSize(5)
                .allSatisfy(entry -> assertThat(Path.of(entry)).exists());
    }
}
