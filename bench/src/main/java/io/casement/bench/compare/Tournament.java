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

    /** Those that need another program, other flags or much memory, or that do nothing. */
    private static final Pattern NOT_FOR_SEASONING =
            Pattern.compile("floor|journal.*|fabric.ofi|large.hand-over|scale.idle.*|sweep.*|paced");

    final Map<String, Results> results = new LinkedHashMap<>();
    final Set<String> versions = new TreeSet<>();

    private final Launch launch;
    private final ProcessFamily family;
    private final Path folder;
    private final int rounds;

    /** The pairs that serve more than one row. */
    private final Map<Contender, Pair> standing = new HashMap<>();

    Tournament(Launch launch, ProcessFamily family, Path folder, int rounds) {
        this.launch = launch;
        this.family = family;
        this.folder = folder;
        this.rounds = rounds;
    }

    /** With JVMs of its own, since no two compile the same code. */
    void runPass(List<Row> rows, Predicate<Contender> wanted, String title) throws IOException {
        for (Row row : rows) {
            Terminal.showProgress(title + ": " + row.id());
            run(
                    row,
                    Stream.concat(
                                    row.contenders().stream(),
                                    Stream.ofNullable(launch.baseline() == null ? null : Contender.BASELINE))
                            .filter(wanted)
                            .filter(launch::canStart)
                            .toList());
        }
        Terminal.showProgress("");
        CloseHelper.closeAll(standing.values());
        standing.clear();
    }

    private void run(Row row, List<Contender> contenders) throws IOException {
        List<Pair> pairs = new ArrayList<>();
        for (Contender contender : contenders) {
            pairs.add(pairFor(contender, row));
            pairs.getLast().prepare(row.id(), launch.smoke() ? Duration.ZERO : WARM_UP);
        }
        Results measured =
                results.computeIfAbsent(row.id(), _ -> new Results(new ArrayList<>(), new LinkedHashMap<>()));
        for (int round = 0; round < rounds; round++) {
            Map<String, Pair.Batch> batches = new TreeMap<>();
            for (Pair pair : round % 2 == 0 ? pairs : pairs.reversed()) {
                batches.put(pair.contender.name(), pair.runBatch(launch.smoke() ? 0 : RETRIES));
            }
            measured.rounds().add(batches);
        }
        for (Pair pair : pairs) {
            measured.percentiles()
                    .computeIfAbsent(pair.contender.name(), _ -> new ArrayList<>())
                    .add(pair.percentiles());
            if (!standing.containsValue(pair)) {
                pair.close();
            }
        }
    }

    private Pair pairFor(Contender contender, Row row) throws IOException {
        Pair pair = standing.get(contender);
        if (pair != null) {
            return pair;
        }
        pair = new Pair(contender, launch, family, folder);
        versions.add(pair.version());
        if (contender.equals(Contender.SEASONED)) {
            season(pair);
        }
        if (contender.equals(Contender.SEASONED)
                || contender.kind() == Contender.Kind.OPEN_MPI
                || Row.SWEEP.contains(row)) {
            standing.put(contender, pair);
        }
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
