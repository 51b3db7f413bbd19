package io.casement.bench.compare;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.DoubleSummaryStatistics;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.ToDoubleFunction;
import java.util.stream.Collectors;
import java.util.stream.DoubleStream;

/**
 * All that was measured for one row.
 *
 * @param rounds each contender's batch, by its name
 * @param percentiles each contender's round trips, once for each pass
 */
record Results(List<Map<String, Pair.Batch>> rounds, Map<String, List<List<Double>>> percentiles) {
    /** Virtual CPUs move, and the floor with them. Batches whose floors differ by more than this are not compared. */
    private static final double TOLERANCE = 1.6;

    /**
     * The medians over the rounds in which two contenders met the same floor. {@code ratio} is the first's time over
     * the second's.
     */
    record Duel(double nanos, double otherNanos, double ratio, double floor) {}

    /** These results, with one of the trial's own figures in place of the time. */
    Results ofFigure(int index) {
        return new Results(
                rounds.stream()
                        .map(round -> round.entrySet().stream()
                                .collect(Collectors.toMap(
                                        Map.Entry::getKey,
                                        each -> each.getValue().ofFigure(index))))
                        .toList(),
                percentiles);
    }

    /** Against whichever of the rivals does best, of those that have enough such rounds at this level. */
    Optional<Duel> duel(Contender one, List<Contender> rivals, Level level, int minRounds) {
        return rivals.stream()
                .map(rival -> duels(one.name(), rival.name(), level))
                .filter(duels -> duels.size() >= minRounds)
                .map(duels -> new Duel(
                        median(duels, Duel::nanos),
                        median(duels, Duel::otherNanos),
                        median(duels, Duel::ratio),
                        median(duels, Duel::floor)))
                .max(Comparator.comparingDouble(Duel::ratio));
    }

    private List<Duel> duels(String one, String other, Level level) {
        List<Duel> duels = new ArrayList<>();
        for (Map<String, Pair.Batch> round : rounds) {
            Pair.Batch a = round.get(one);
            Pair.Batch b = round.get(other);
            if (a != null && b != null) {
                DoubleSummaryStatistics floors = DoubleStream.of(
                                a.floorBefore(), a.floorAfter(), b.floorBefore(), b.floorAfter())
                        .summaryStatistics();
                double floor = floors.getAverage();
                if (floors.getMax() <= TOLERANCE * floors.getMin() && Level.of(floor) == level) {
                    duels.add(new Duel(a.nanos(), b.nanos(), a.nanos() / b.nanos(), floor));
                }
            }
        }
        return duels;
    }

    /** Over every round, whatever its floor. */
    double nanosOf(String contender) {
        return median(rounds, round -> requireNonNull(round.get(contender)).nanos());
    }

    /** The median over the passes. */
    double percentileOf(String contender, int index) {
        return median(requireNonNull(percentiles.get(contender)), pass -> pass.get(index));
    }

    boolean has(Contender contender) {
        return percentiles.containsKey(contender.name());
    }

    private static <T> double median(List<T> items, ToDoubleFunction<T> measure) {
        return items.stream().mapToDouble(measure).sorted().toArray()[items.size() / 2];
    }
}
