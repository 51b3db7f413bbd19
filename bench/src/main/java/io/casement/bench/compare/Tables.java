package io.casement.bench.compare;

import static java.util.Objects.requireNonNull;

import io.casement.tools.bench.Case;
import io.casement.tools.bench.Cases;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.function.ToDoubleFunction;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The results as Markdown. Each figure is given for each level that the floor had, with slashes between. */
final class Tables {
    private static final List<Level> LEVELS =
            List.of(new Level("one core", 0, 70), new Level("near", 70, 300), new Level("far", 300, Double.MAX_VALUE));

    private static final int MIN_ROUNDS = 3;

    private final Map<String, Results> results;
    private final List<Row> rows;
    private final List<Level> levels;

    /** Where two CPUs are, as their floor shows: threads of one core, cores that share a cache, or neither. */
    private record Level(String name, double lowestFloor, double highestFloor) {
        boolean isCommonIn(double[] floors) {
            long count = Arrays.stream(floors)
                    .filter(floor -> floor >= lowestFloor && floor < highestFloor)
                    .count();
            return 50 * count >= floors.length;
        }
    }

    Tables(Map<String, Results> results) {
        this.results = results;
        rows = Stream.concat(Row.TABLE.stream(), Row.SWEEP.stream())
                .filter(row -> results.containsKey(row.id()))
                .toList();
        double[] floors = results.values().stream()
                .flatMap(each -> each.rounds().stream())
                .flatMap(round -> round.values().stream())
                .mapToDouble(Pair.Batch::floorBefore)
                .toArray();
        levels = LEVELS.stream().filter(level -> level.isCommonIn(floors)).toList();
    }

    /** For the manual, which leaves the sweep to the plots. */
    String of(boolean withSweep) {
        List<Row> shown = rows.stream()
                .filter(row -> withSweep || Row.TABLE.contains(row))
                .toList();
        List<String> lines = new ArrayList<>(List.of(
                "Each cell gives " + levels.stream().map(Level::name).collect(Collectors.joining(" / ")) + ".", ""));
        table(
                lines,
                "Case|Casement, ns|Peer|Peer, ns|Ratio|Target|After every path",
                shown.stream().map(this::againstRival));
        table(
                lines,
                "Round trip|System|ns|Floor, ns|Times the floor",
                shown.stream()
                        .filter(row ->
                                Row.TABLE.contains(row) && Cases.byId(row.id()).kind() == Case.Kind.ROUND_TRIP)
                        .flatMap(this::overFloor));
        table(
                lines,
                "Case|Beside|Its ns|Casement's time over its",
                shown.stream().flatMap(this::againstOthers));
        return String.join("\n", lines);
    }

    private List<String> againstRival(Row row) {
        List<Results.@Nullable Duel> duels = duels(row, Contender.CASEMENT, row.rivals());
        boolean missed = duels.stream().anyMatch(duel -> duel != null && duel.ratio() >= row.target() + 0.005);
        String verdict = duels.stream().allMatch(Objects::isNull) ? "not measured" : missed ? "**missed**" : "met";
        return List.of(
                titleOf(row),
                time(duels, Results.Duel::nanos),
                row.rivals().getFirst().kind().title,
                time(duels, Results.Duel::otherNanos),
                ratio(duels, Results.Duel::ratio),
                row.target() == 0 ? "" : row.target() + ": " + verdict,
                ratio(duels(row, Contender.SEASONED, row.rivals()), Results.Duel::ratio));
    }

    private Stream<List<String>> overFloor(Row row) {
        return row.contenders().stream()
                .filter(each -> resultsOf(row).has(each)
                        && (each.kind() != Contender.Kind.CASEMENT || each.equals(Contender.CASEMENT)))
                .map(each -> {
                    List<Results.@Nullable Duel> alone = duels(row, each, List.of(each));
                    return List.of(
                            titleOf(row),
                            each.name(),
                            time(alone, Results.Duel::nanos),
                            time(alone, Results.Duel::floor),
                            ratio(alone, duel -> duel.nanos() / duel.floor()));
                });
    }

    private Stream<List<String>> againstOthers(Row row) {
        return Stream.concat(row.others().stream(), Stream.of(Contender.BASELINE))
                .filter(each -> resultsOf(row).has(each) && !each.equals(Contender.SEASONED))
                .map(each -> {
                    List<Results.@Nullable Duel> duels = duels(row, Contender.CASEMENT, List.of(each));
                    return List.of(
                            titleOf(row),
                            each.name(),
                            time(duels, Results.Duel::otherNanos),
                            ratio(duels, Results.Duel::ratio));
                });
    }

    /** One for each level. */
    private List<Results.@Nullable Duel> duels(Row row, Contender one, List<Contender> others) {
        List<Results.@Nullable Duel> duels = new ArrayList<>();
        for (Level level : levels) {
            Results.Duel duel = resultsOf(row).duel(one.name(), others, level.lowestFloor, level.highestFloor);
            duels.add(
                    duel != null
                                    && duel.rounds()
                                            >= Math.min(
                                                    MIN_ROUNDS,
                                                    resultsOf(row).rounds().size())
                            ? duel
                            : null);
        }
        return duels;
    }

    private Results resultsOf(Row row) {
        return requireNonNull(results.get(row.id()));
    }

    private static String titleOf(Row row) {
        return Cases.byId(row.id()).title();
    }

    private static String time(List<Results.@Nullable Duel> duels, ToDoubleFunction<Results.Duel> measure) {
        return cell(duels, measure, nanos -> String.format(Locale.ROOT, nanos < 100 ? "%.1f" : "%,.0f", nanos));
    }

    private static String ratio(List<Results.@Nullable Duel> duels, ToDoubleFunction<Results.Duel> measure) {
        return cell(duels, measure, ratio -> String.format(Locale.ROOT, "%.2f", ratio));
    }

    private static String cell(
            List<Results.@Nullable Duel> duels,
            ToDoubleFunction<Results.Duel> measure,
            Function<Double, String> format) {
        return duels.stream()
                .map(duel -> duel == null ? "-" : format.apply(measure.applyAsDouble(duel)))
                .collect(Collectors.joining(" / "));
    }

    private static void table(List<String> lines, String headings, Stream<List<String>> body) {
        List<String> cells =
                body.map(row -> "| " + String.join(" | ", row) + " |").toList();
        if (!cells.isEmpty()) {
            lines.add("| " + headings.replace("|", " | ") + " |");
            lines.add("|" + "---|".repeat(headings.split("\\|", -1).length));
            lines.addAll(cells);
            lines.add("");
        }
    }
}
