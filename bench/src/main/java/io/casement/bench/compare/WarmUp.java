package io.casement.bench.compare;

import io.casement.shm.wait.Deadline;
import io.casement.tools.bench.Cases;
import io.casement.tools.bench.Ramp;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;

/** The time from the first round trip to full speed, in JVMs whose JITs work in the background on the same CPU. */
final class WarmUp {
    static final String IN_PLACE = "round-trip.in-place.32";

    /** The case that each row runs. Both are set against Aeron's in place. */
    static final Map<String, String> ROWS =
            new TreeMap<>(Map.of("warm-up.in-place", IN_PLACE, "warm-up.tagged", "round-trip.tagged"));

    /** With its default term length. Starts differ by more than lengths do. */
    static final Contender RIVAL = Contender.AERON.getLast();

    private static final Target TARGET = Target.of(1.5);
    private static final Ramp RAMP = new Ramp(1.5, Duration.ofMillis(500));

    /** Several of the scheduler's slices, so that a sample includes the JIT's share of the CPU. */
    private static final long SAMPLE_NANOS = TimeUnit.MILLISECONDS.toNanos(20);

    private static final long REST_NANOS = TimeUnit.MILLISECONDS.toNanos(500);
    private static final int MIN_SAMPLES_AT_A_LEVEL = 8;

    /** What one pair of new JVMs took. */
    record Start(String id, String contender, double seconds) {}

    /** {@code end} is from the first round trip, and {@code nanos} is for each. */
    private record Sample(long end, long count, double nanos, double floor) {}

    private WarmUp() {}

    /** Runs a new pair for this long, of which the second half counts as settled. */
    static Start measure(Pair pair, String id, Duration length) throws IOException {
        pair.setUp(id);
        // For the JIT to finish with the setting up.
        LockSupport.parkNanos(Math.min(REST_NANOS, length.toNanos()));
        List<Sample> samples = new ArrayList<>();
        long start = Deadline.now();
        long count = 1;
        do {
            Pair.Batch batch = pair.runSample(count);
            samples.add(new Sample(Deadline.now() - start, count, batch.nanos(), batch.floorAfter()));
            count = Math.clamp((long) (SAMPLE_NANOS / batch.nanos()), 1, 2 * count);
        } while (samples.getLast().end < length.toNanos());
        List<Sample> settled = samples.stream()
                .filter(sample -> 2 * sample.end >= length.toNanos())
                .toList();
        int first = RAMP.firstAtFullSpeed(samples.stream()
                .map(each -> new Ramp.Sample(each.count * each.nanos, each.count * settledNanos(settled, each.floor)))
                .toList());
        return new Start(id, pair.contender.name(), samples.get(first).end / 1e9);
    }

    static String table(List<Start> starts) {
        Optional<Spread> aeron = starts.stream()
                .filter(start -> start.contender.equals(RIVAL.name()))
                .findFirst()
                .map(start -> Spread.of(starts, start));
        return Tables.table(
                "From the first message to full speed|System|Seconds|Over Aeron's|Target",
                starts.stream()
                        .map(start -> {
                            Spread spread = Spread.of(starts, start);
                            String judged = aeron.filter(_ -> !start.contender.equals(RIVAL.name()))
                                    .map(rival -> judged(spread.median / rival.median))
                                    .orElse("|");
                            return List.of(Cases.byId(start.id).title(), start.contender, spread.toString(), judged);
                        })
                        .distinct());
    }

    private static String judged(double ratio) {
        return String.format(
                Locale.ROOT, "%.2f | %s: %s", ratio, TARGET, Tables.verdict(TARGET.isMetBy(ratio, Level.NEAR)));
    }

    /**
     * The floor, and what settled round trips took beyond theirs: at its level, if they met that. The lower quartile,
     * since a disturbance only adds time.
     */
    private static double settledNanos(List<Sample> settled, double floor) {
        List<Sample> alike = settled.stream()
                .filter(each -> Level.of(each.floor) == Level.of(floor))
                .toList();
        double[] excesses = (alike.size() < MIN_SAMPLES_AT_A_LEVEL ? settled : alike)
                .stream().mapToDouble(each -> each.nanos - each.floor).sorted().toArray();
        return floor + excesses[excesses.length / 4];
    }

    /** Of the starts of one contender in one case. */
    private record Spread(double least, double median, double most) {
        static Spread of(List<Start> starts, Start one) {
            double[] seconds = starts.stream()
                    .filter(start -> start.id.equals(one.id) && start.contender.equals(one.contender))
                    .mapToDouble(Start::seconds)
                    .sorted()
                    .toArray();
            return new Spread(seconds[0], seconds[seconds.length / 2], seconds[seconds.length - 1]);
        }

        @Override
        public String toString() {
            return String.format(Locale.ROOT, "%.2f, from %.2f to %.2f", median, least, most);
        }
    }
}
