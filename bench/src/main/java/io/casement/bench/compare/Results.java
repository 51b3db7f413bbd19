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
 * The measurements of one row. The component names are JSON keys.
 *
 * @param rounds for each round, every contender's batch by the contender's name
 */
record Results(List<Map<String, ProcessPair.Batch>> rounds) {
    /**
     * Batches whose floors differ by more than this factor are not compared. The floor changes when the host moves a
     * virtual CPU.
     */
    private static final double TOLERANCE = 1.6;

    /**
     * The medians over the rounds in which two contenders had a similar floor. {@code ratio} is the first contender's
     * time divided by the second's.
     */
    record Comparison(double nanos, double otherNanos, double ratio, double floor) {}

    /** Returns these results with one of the trial's own figures in place of the time. */
    Results ofFigure(int index) {
        return new Results(rounds.stream()
                .map(round -> round.entrySet().stream()
                        .collect(Collectors.toMap(
                                Map.Entry::getKey, each -> each.getValue().ofFigure(index))))
                .toList());
    }

    /** Compares {@code one} with the fastest of the references that have enough rounds at this CPU distance. */
    Optional<Comparison> comparison(Contender one, List<Contender> references, CpuDistance distance, int minRounds) {
        return references.stream()
                .map(reference -> comparisons(one.name(), reference.name(), distance))
                .filter(comparisons -> comparisons.size() >= minRounds)
                .map(comparisons -> new Comparison(
                        median(comparisons, Comparison::nanos),
                        median(comparisons, Comparison::otherNanos),
                        median(comparisons, Comparison::ratio),
                        median(comparisons, Comparison::floor)))
                .max(Comparator.comparingDouble(Comparison::ratio));
    }

    private List<Comparison> comparisons(String one, String other, CpuDistance distance) {
        List<Comparison> comparisons = new ArrayList<>();
        for (Map<String, ProcessPair.Batch> round : rounds) {
            ProcessPair.Batch a = round.get(one);
            ProcessPair.Batch b = round.get(other);
            if (a != null && b != null) {
                DoubleSummaryStatistics floors = DoubleStream.of(
                                a.floorBefore(), a.floorAfter(), b.floorBefore(), b.floorAfter())
                        .summaryStatistics();
                double floor = floors.getAverage();
                if (floors.getMax() <= TOLERANCE * floors.getMin() && CpuDistance.of(floor) == distance) {
                    comparisons.add(new Comparison(a.nanos(), b.nanos(), a.nanos() / b.nanos(), floor));
                }
            }
        }
        return comparisons;
    }

    /** Returns the results of one contender's batches whose floor was at this distance. */
    Results at(CpuDistance distance, String contender) {
        return new Results(rounds.stream()
                .filter(round -> round.containsKey(contender)
                        && requireNonNull(round.get(contender)).distance() == distance)
                .toList());
    }

    /** Returns the contender's median time over all rounds. */
    double nanosOf(String contender) {
        return median(rounds, round -> requireNonNull(round.get(contender)).nanos());
    }

    /** Returns the median over the rounds of one percentile. */
    double percentileOf(String contender, int index) {
        return median(
                rounds,
                round -> requireNonNull(round.get(contender)).percentiles().get(index));
    }

    boolean has(Contender contender) {
        return rounds.stream().anyMatch(round -> round.containsKey(contender.name()));
    }

    private static <T> double median(List<T> items, ToDoubleFunction<T> measure) {
        return items.stream().mapToDouble(measure).sorted().toArray()[items.size() / 2];
    }
}
