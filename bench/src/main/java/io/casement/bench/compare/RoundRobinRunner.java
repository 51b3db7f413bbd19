package io.casement.bench.compare;

import io.casement.tools.ChildProcesses;
import io.casement.tools.Terminal;
import io.casement.tools.bench.Case;
import io.casement.tools.bench.Cases;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.agrona.CloseHelper;

/** Runs the rows. A round runs one batch of each contender, so that all see the same state of the machine. */
final class RoundRobinRunner {
    private static final Duration WARM_UP = Duration.ofSeconds(6);
    private static final Duration EXERCISE_TIME = Duration.ofMillis(600);
    private static final int RETRIES = 20;
    private static final int WARM_UP_ROUNDS = 3;
    private static final Duration START_LENGTH = Duration.ofSeconds(6);

    /**
     * The cases that are left out when exercising every path. They need another program, other flags or much memory, or
     * add no code path.
     */
    private static final Pattern NOT_EXERCISED =
            Pattern.compile("floor|journal.*|fabric.ofi|large.hand-over|scale.idle.*|sweep.*|paced"
                    + "|mpi.*|calls.virtual|one-way.*|fresh-link|.*\\.(256|1024)");

    final Map<String, Results> results = new LinkedHashMap<>();
    final List<WarmUp.Start> starts = new ArrayList<>();
    final Set<String> versions = new TreeSet<>();

    private final Launcher launcher;
    private final ChildProcesses children;
    private final Path folder;
    private final int rounds;

    /** The pairs that are running. Some serve more than one row. */
    private final Map<Contender, ProcessPair> running = new HashMap<>();

    RoundRobinRunner(Launcher launcher, ChildProcesses children, Path folder, int rounds) {
        this.launcher = launcher;
        this.children = children;
        this.folder = folder;
        this.rounds = rounds;
    }

    /** Runs every row once. Each pass starts new JVMs, because no two JVMs compile to the same code. */
    void runPass(List<Row> rows, Predicate<Contender> wanted, String title) throws IOException {
        for (int i = 0; i < rows.size(); i++) {
            Row row = rows.get(i);
            Terminal.showProgress(title + ": " + row.id());
            run(row, startable(row.contenders(), wanted));
            for (Contender contender : List.copyOf(running.keySet())) {
                if (i + 1 < rows.size() && !row.keeps(contender, rows.get(i + 1))) {
                    CloseHelper.close(running.remove(contender));
                }
            }
        }
        Terminal.showProgress("");
        CloseHelper.closeAll(running.values());
        running.clear();
    }

    /** Measures warm-up times. Each round starts new JVMs, and takes some seconds for each contender. */
    void runWarmUps(List<String> ids, Predicate<Contender> wanted, String title) throws IOException {
        for (int round = 0; round < Math.min(rounds, WARM_UP_ROUNDS) && !ids.isEmpty(); round++) {
            Terminal.showProgress(title + ": warm-up");
            for (String id : ids) {
                for (Contender contender : startable(List.of(Contender.CASEMENT), wanted)) {
                    timeWarmUp(contender, id);
                }
            }
            if (wanted.test(WarmUp.REFERENCE)) {
                timeWarmUp(WarmUp.REFERENCE, WarmUp.IN_PLACE);
            }
        }
        Terminal.showProgress("");
    }

    private void timeWarmUp(Contender contender, String id) throws IOException {
        try (ProcessPair pair = new ProcessPair(contender, launcher.confiningJvms(), children, folder)) {
            versions.add(pair.version());
            starts.add(WarmUp.measure(pair, id, launcher.smoke() ? Duration.ZERO : START_LENGTH));
        }
    }

    private List<Contender> startable(List<Contender> contenders, Predicate<Contender> wanted) {
        return Stream.concat(
                        contenders.stream(), Stream.ofNullable(launcher.baseline() == null ? null : Contender.BASELINE))
                .filter(wanted)
                .filter(launcher::canStart)
                .toList();
    }

    private void run(Row row, List<Contender> contenders) throws IOException {
        List<ProcessPair> pairs = new ArrayList<>();
        for (Contender contender : contenders) {
            pairs.add(pairFor(contender));
            pairs.getLast().prepare(row.id(), launcher.smoke() ? Duration.ZERO : WARM_UP);
        }
        Results measured = results.computeIfAbsent(row.id(), _ -> new Results(new ArrayList<>()));
        setStopped(row, pairs, true);
        for (int round = 0; round < rounds; round++) {
            Map<String, ProcessPair.Batch> batches = new TreeMap<>();
            for (ProcessPair pair : round % 2 == 0 ? pairs : pairs.reversed()) {
                setStopped(row, List.of(pair), false);
                batches.put(pair.contender.name(), runBatch(row, pair));
                setStopped(row, List.of(pair), true);
            }
            measured.rounds().add(batches);
        }
        setStopped(row, pairs, false);
    }

    private ProcessPair.Batch runBatch(Row row, ProcessPair pair) throws IOException {
        if (launcher.smoke() || !Cases.byId(row.id()).kind().letsJitFinish()) {
            return pair.runBatch(0);
        }
        pair.settle();
        return pair.runBatch(RETRIES);
    }

    /**
     * Stops or resumes the pairs, but only in rows that compare percentiles. There, the timers of the waiting pairs
     * would set the 99th percentile of the running pair.
     */
    private static void setStopped(Row row, List<ProcessPair> pairs, boolean stopped) throws IOException {
        if (Cases.byId(row.id()).kind() == Case.Kind.ONE_WAY) {
            for (ProcessPair pair : pairs) {
                pair.setStopped(stopped);
            }
        }
    }

    private ProcessPair pairFor(Contender contender) throws IOException {
        ProcessPair pair = running.get(contender);
        if (pair != null) {
            return pair;
        }
        pair = new ProcessPair(contender, launcher, children, folder);
        versions.add(pair.version());
        if (contender.equals(Contender.AFTER_EVERY_PATH)) {
            exerciseEveryPath(pair);
        }
        running.put(contender, pair);
        return pair;
    }

    private void exerciseEveryPath(ProcessPair pair) throws IOException {
        Stream<String> ids = Cases.all().stream()
                .map(Case::id)
                .filter(NOT_EXERCISED.asMatchPredicate().negate());
        for (String id : Stream.concat(Stream.of(ProfilePollution.ID), ids).toList()) {
            pair.prepare(
                    id, launcher.smoke() ? Duration.ZERO : id.equals(ProfilePollution.ID) ? WARM_UP : EXERCISE_TIME);
        }
    }
}
