package io.casement.bench.compare;

import io.casement.tools.ProcessFamily;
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

/** Runs rows. A round gives each of a row's contenders one batch, so that all meet the same state of the machine. */
final class Tournament {
    private static final Duration WARM_UP = Duration.ofSeconds(6);
    private static final Duration SEASONING = Duration.ofMillis(600);
    private static final int RETRIES = 20;
    private static final int WARM_UP_ROUNDS = 3;
    private static final Duration START_LENGTH = Duration.ofSeconds(6);

    /** Those that need another program, other flags or much memory, or that take no path of their own. */
    private static final Pattern NOT_FOR_SEASONING =
            Pattern.compile("floor|journal.*|fabric.ofi|large.hand-over|scale.idle.*|sweep.*|paced"
                    + "|one-way.*|fresh-link|.*\\.(256|1024)");

    final Map<String, Results> results = new LinkedHashMap<>();
    final List<WarmUp.Start> starts = new ArrayList<>();
    final Set<String> versions = new TreeSet<>();

    private final Launch launch;
    private final ProcessFamily family;
    private final Path folder;
    private final int rounds;

    /** The pairs that are running. Some serve more than one row. */
    private final Map<Contender, Pair> standing = new HashMap<>();

    Tournament(Launch launch, ProcessFamily family, Path folder, int rounds) {
        this.launch = launch;
        this.family = family;
        this.folder = folder;
        this.rounds = rounds;
    }

    /** With JVMs of its own, since no two compile the same code. */
    void runPass(List<Row> rows, Predicate<Contender> wanted, String title) throws IOException {
        for (int i = 0; i < rows.size(); i++) {
            Row row = rows.get(i);
            Terminal.showProgress(title + ": " + row.id());
            run(row, entered(row.contenders(), wanted));
            for (Contender contender : List.copyOf(standing.keySet())) {
                if (i + 1 < rows.size() && !row.keeps(contender, rows.get(i + 1))) {
                    CloseHelper.close(standing.remove(contender));
                }
            }
        }
        Terminal.showProgress("");
        CloseHelper.closeAll(standing.values());
        standing.clear();
    }

    /** Each round starts new JVMs, and takes some seconds for each contender. */
    void runWarmUps(List<String> ids, Predicate<Contender> wanted, String title) throws IOException {
        for (int round = 0; round < Math.min(rounds, WARM_UP_ROUNDS) && !ids.isEmpty(); round++) {
            Terminal.showProgress(title + ": warm-up");
            for (String id : ids) {
                for (Contender contender : entered(List.of(Contender.CASEMENT), wanted)) {
                    timeWarmUp(contender, id);
                }
            }
            if (wanted.test(WarmUp.RIVAL)) {
                timeWarmUp(WarmUp.RIVAL, WarmUp.IN_PLACE);
            }
        }
        Terminal.showProgress("");
    }

    private void timeWarmUp(Contender contender, String id) throws IOException {
        try (Pair pair = new Pair(contender, launch.confiningJvms(), family, folder)) {
            versions.add(pair.version());
            starts.add(WarmUp.measure(pair, id, launch.smoke() ? Duration.ZERO : START_LENGTH));
        }
    }

    private List<Contender> entered(List<Contender> contenders, Predicate<Contender> wanted) {
        return Stream.concat(
                        contenders.stream(), Stream.ofNullable(launch.baseline() == null ? null : Contender.BASELINE))
                .filter(wanted)
                .filter(launch::canStart)
                .toList();
    }

    private void run(Row row, List<Contender> contenders) throws IOException {
        List<Pair> pairs = new ArrayList<>();
        for (Contender contender : contenders) {
            pairs.add(pairFor(contender));
            pairs.getLast().prepare(row.id(), launch.smoke() ? Duration.ZERO : WARM_UP);
        }
        Results measured =
                results.computeIfAbsent(row.id(), _ -> new Results(new ArrayList<>(), new LinkedHashMap<>()));
        setFrozen(row, pairs, true);
        for (int round = 0; round < rounds; round++) {
            Map<String, Pair.Batch> batches = new TreeMap<>();
            for (Pair pair : round % 2 == 0 ? pairs : pairs.reversed()) {
                setFrozen(row, List.of(pair), false);
                batches.put(pair.contender.name(), takeTurn(row, pair));
                setFrozen(row, List.of(pair), true);
            }
            measured.rounds().add(batches);
        }
        setFrozen(row, pairs, false);
        for (Pair pair : pairs) {
            measured.percentiles()
                    .computeIfAbsent(pair.contender.name(), _ -> new ArrayList<>())
                    .add(pair.percentiles());
        }
    }

    private Pair.Batch takeTurn(Row row, Pair pair) throws IOException {
        if (launch.smoke() || !Cases.byId(row.id()).kind().quietsTheJit()) {
            return pair.runBatch(0);
        }
        pair.settle();
        return pair.runBatch(RETRIES);
    }

    /** Only where percentiles are compared. The timers of those that wait would be the 99th of whoever has the turn. */
    private static void setFrozen(Row row, List<Pair> pairs, boolean frozen) throws IOException {
        if (Cases.byId(row.id()).kind() == Case.Kind.ONE_WAY) {
            for (Pair pair : pairs) {
                pair.setFrozen(frozen);
            }
        }
    }

    private Pair pairFor(Contender contender) throws IOException {
        Pair pair = standing.get(contender);
        if (pair != null) {
            return pair;
        }
        pair = new Pair(contender, launch, family, folder);
        versions.add(pair.version());
        if (contender.equals(Contender.SEASONED)) {
            season(pair);
        }
        standing.put(contender, pair);
        return pair;
    }

    private void season(Pair pair) throws IOException {
        Stream<String> ids = Cases.all().stream()
                .map(Case::id)
                .filter(NOT_FOR_SEASONING.asMatchPredicate().negate());
        for (String id : Stream.concat(Stream.of(Variety.ID), ids).toList()) {
            pair.prepare(id, launch.smoke() ? Duration.ZERO : id.equals(Variety.ID) ? WARM_UP : SEASONING);
        }
    }
}
