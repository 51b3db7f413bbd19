package io.casement.bench.compare;

import static java.util.Objects.requireNonNull;

import io.casement.tools.bench.Case;
import io.casement.tools.bench.Cases;
import io.casement.tools.bench.Plots;
import io.casement.tools.bench.SweepCases;
import java.util.Collections;
import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Function;
import java.util.function.ToDoubleFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The results as Markdown. Each figure is given for each level that the floor had, with slashes between. */
final class Tables {
    private static final int MIN_ROUNDS = 3;

    private final List<Line> lines;
    private final List<Level> levels;
    private final List<WarmUp.Start> starts;

    /** One figure of a row. */
    private record Line(Row row, String title, Results results) {
        /** At each level that has enough rounds. */
        Map<Level, Results.Duel> duels(Contender one, List<Contender> others) {
            Map<Level, Results.Duel> duels = new EnumMap<>(Level.class);
            for (Level level : Level.values()) {
                results.duel(
                                one,
                                others,
                                level,
                                Math.min(MIN_ROUNDS, results.rounds().size()))
                        .ifPresent(duel -> duels.put(level, duel));
            }
            return duels;
        }

        Map<Level, Results.Duel> againstRivals() {
            return duels(Contender.CASEMENT, row.rivals());
        }
    }

    Tables(Map<String, Results> results, List<WarmUp.Start> starts) {
        this.starts = starts;
        lines = Row.ALL.stream()
                .filter(row -> results.containsKey(row.id()))
                .flatMap(row -> linesOf(row, requireNonNull(results.get(row.id()))))
                .toList();
        List<Level> seen = results.values().stream()
                .flatMap(each -> each.rounds().stream())
                .flatMap(round -> round.values().stream())
                .map(batch -> Level.of(batch.floorBefore()))
                .toList();
        levels = Stream.of(Level.values())
                .filter(level -> 50 * Collections.frequency(seen, level) >= seen.size())
                .toList();
    }

    /** The manual has only the sweep's ratios, and leaves its times to the plots. */
    String of(boolean withSweepTimes) {
        List<Line> shown = lines.stream()
                .filter(line -> withSweepTimes || !line.row.isInSweep())
                .toList();
        return (lines.isEmpty() ? "" : "Each cell gives " + cell(level -> level.title) + ".\n")
                + table(
                        "Case|Casement, ns|Peer|Peer, ns|Ratio|Target|After every path, over a fresh JVM|Target",
                        shown.stream()
                                .filter(line -> !line.row.rivals().isEmpty())
                                .map(this::againstRival))
                + table(
                        "Case|Casement",
                        shown.stream()
                                .filter(line -> line.row.rivals().isEmpty())
                                .map(this::alone))
                + table(
                        "Size|Round trip, over Open MPI's|Target|Stream, over Open MPI's|Target",
                        SweepCases.SIZES.stream().flatMap(this::atSize))
                + table(
                        "Round trip|System|ns|Floor, ns|Times the floor",
                        lines.stream()
                                .filter(line -> Row.BY_PERCENTILE.contains(line.row.id()))
                                .flatMap(this::overFloor))
                + table(
                        "Case|Beside|Its ns|Casement's time over its",
                        shown.stream().flatMap(this::againstOthers))
                + WarmUp.table(starts) + "\n";
    }

    private static Stream<Line> linesOf(Row row, Results results) {
        Case subject = Cases.byId(row.id());
        List<String> figures = subject.kind().figures();
        return figures.isEmpty()
                ? Stream.of(new Line(row, subject.title(), results))
                : IntStream.range(0, figures.size())
                        .mapToObj(i -> new Line(row, subject.title() + ": " + figures.get(i), results.ofFigure(i)));
    }

    private List<String> againstRival(Line line) {
        Map<Level, Results.Duel> duels = line.againstRivals();
        return List.of(
                line.title,
                time(duels, Results.Duel::nanos),
                line.row.rivals().getFirst().kind().title,
                time(duels, Results.Duel::otherNanos),
                judged(duels, line.row.target()),
                line.results.has(Contender.SEASONED)
                        ? judged(line.duels(Contender.SEASONED, List.of(Contender.CASEMENT)), Row.AFTER_EVERY_PATH)
                        : "|");
    }

    private List<String> alone(Line line) {
        return List.of(
                line.title, time(line.duels(Contender.CASEMENT, List.of(Contender.CASEMENT)), Results.Duel::nanos));
    }

    private Stream<List<String>> atSize(long bytes) {
        List<String> cells = Stream.of(SweepCases.ROUND_TRIP + bytes, SweepCases.STREAM + bytes)
                .map(id -> lines.stream()
                        .filter(line -> line.row.id().equals(id))
                        .map(line -> judged(line.againstRivals(), line.row.target()))
                        .findFirst()
                        .orElse("|"))
                .toList();
        return cells.stream().allMatch("|"::equals)
                ? Stream.empty()
                : Stream.of(List.of(Plots.bytes(bytes), cells.getFirst(), cells.getLast()));
    }

    private Stream<List<String>> overFloor(Line line) {
        return line.row.contenders().stream()
                .filter(each -> line.results.has(each)
                        && (each.kind() != Contender.Kind.CASEMENT || each.equals(Contender.CASEMENT)))
                .map(each -> {
                    Map<Level, Results.Duel> alone = line.duels(each, List.of(each));
                    return List.of(
                            line.title,
                            each.name(),
                            time(alone, Results.Duel::nanos),
                            time(alone, Results.Duel::floor),
                            ratio(alone, duel -> duel.nanos() / duel.floor()));
                });
    }

    private Stream<List<String>> againstOthers(Line line) {
        return Stream.concat(line.row.others().stream(), Stream.of(Contender.BASELINE))
                .filter(each -> line.results.has(each) && !each.equals(Contender.SEASONED))
                .map(each -> {
                    Map<Level, Results.Duel> duels = line.duels(Contender.CASEMENT, List.of(each));
                    return List.of(
                            line.title,
                            each.name(),
                            time(duels, Results.Duel::otherNanos),
                            ratio(duels, Results.Duel::ratio));
                });
    }

    /** Two columns: the ratios, and whether they meet the target at every level that is shown. */
    private String judged(Map<Level, Results.Duel> duels, Target target) {
        List<Boolean> met = duels.entrySet().stream()
                .filter(each -> levels.contains(each.getKey()))
                .map(each -> target.isMetBy(each.getValue().ratio(), each.getKey()))
                .toList();
        String verdict = met.isEmpty() ? "not measured" : verdict(!met.contains(false));
        return ratio(duels, Results.Duel::ratio) + " | " + (target.equals(Target.NONE) ? "" : target + ": " + verdict);
    }

    static String verdict(boolean isMet) {
        return isMet ? "met" : "**missed**";
    }

    private String time(Map<Level, Results.Duel> duels, ToDoubleFunction<Results.Duel> measure) {
        return cell(duels, duel -> {
            double nanos = measure.applyAsDouble(duel);
            return String.format(Locale.ROOT, nanos < 100 ? "%.1f" : "%,.0f", nanos);
        });
    }

    private String ratio(Map<Level, Results.Duel> duels, ToDoubleFunction<Results.Duel> measure) {
        return cell(duels, duel -> String.format(Locale.ROOT, "%.2f", measure.applyAsDouble(duel)));
    }

    private String cell(Map<Level, Results.Duel> duels, Function<Results.Duel, String> text) {
        return cell(level -> duels.containsKey(level) ? text.apply(duels.get(level)) : "-");
    }

    private String cell(Function<Level, String> text) {
        return levels.stream().map(text).collect(Collectors.joining(" / "));
    }

    /** Nothing, if it would have no body. */
    static String table(String headings, Stream<List<String>> body) {
        String cells = body.map(row -> "| " + String.join(" | ", row) + " |\n").collect(Collectors.joining());
        return cells.isEmpty()
                ? ""
                : "\n| " + headings.replace("|", " | ") + " |\n|" + "---|".repeat(headings.split("\\|", -1).length)
                        + "\n" + cells;
    }
}
