package io.casement.tools.bench;

import static java.util.Objects.requireNonNull;

import com.google.gson.Gson;
import com.sun.management.ThreadMXBean;
import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;
import org.HdrHistogram.Histogram;
import org.jspecify.annotations.Nullable;

/**
 * One of the two processes. For each case the driver warms up, then times batches, each between two measurements of the
 * floor, and prints the result as a line of JSON. The follower does its part for whatever counts it is told.
 */
public final class Side {
    private static final int BATCHES = 21;
    /** Fewer are run of a case whose smallest batch is long. */
    private static final int MIN_BATCHES = 3;

    private static final int QUIET_ROUNDS = 6;
    private static final long BATCH_NANOS = TimeUnit.MILLISECONDS.toNanos(3);
    private static final long MEASURING_NANOS = TimeUnit.MILLISECONDS.toNanos(400);
    private static final long ROUND_NANOS = TimeUnit.MILLISECONDS.toNanos(12);
    private static final long MIN_WARM_UP_NANOS = TimeUnit.MILLISECONDS.toNanos(60);
    /** Shared among the cases, so that the whole run has a bound however slowly the JIT works. */
    private static final long ALL_WARM_UPS_NANOS = TimeUnit.SECONDS.toNanos(14);

    private static final long END = 0;
    private static final long FLOOR = -1;
    private static final long COMPILE_TIME = -2;
    private static final long SWITCH = -3;

    private final ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
    private final Rig rig;
    private final Floor floor;
    private long allocatedBytes;
    private long warmUpLeft = ALL_WARM_UPS_NANOS;
    private int casesLeft;

    private Side(Rig rig, int cases) {
        this.rig = rig;
        casesLeft = cases;
        floor = new Floor(rig, "yardstick");
    }

    /** Arguments: the domain, 0 for the driver or 1, a CPU or -1, and the ids of the cases. */
    public static void main(String[] arguments) {
        Thread.ofPlatform().daemon().start(Side::exitWithParent);
        List<String> ids = List.of(arguments).subList(3, arguments.length);
        try (Rig rig = new Rig(arguments[0], arguments[1].equals("0"), Integer.parseInt(arguments[2]))) {
            Side side = new Side(rig, ids.size());
            Cases.all().stream().filter(each -> ids.contains(each.id())).forEach(side::run);
            rig.meet();
        } catch (RuntimeException e) {
            System.err.println("casement: " + e.getMessage());
            System.exit(1);
        }
    }

    /** The parent writes nothing, so this read ends only when it has gone. */
    private static void exitWithParent() {
        IO.readln();
        System.exit(1);
    }

    private void run(Case subject) {
        Case.Baseline other = subject.baseline();
        try (Case.Trial trial = subject.setUp().apply(rig);
                Case.Trial baseline = other == null ? null : other.setUp().apply(rig)) {
            if (rig.isDriver) {
                Result result = drive(subject, trial, baseline);
                rig.tell(END);
                System.out.println(new Gson().toJson(result));
            } else {
                follow(trial, baseline);
            }
        }
    }

    private void follow(Case.Trial trial, Case.@Nullable Trial baseline) {
        boolean onBaseline = false;
        for (long order = rig.hear(); order != END; order = rig.hear()) {
            if (order == FLOOR) {
                floor.measure();
            } else if (order == COMPILE_TIME) {
                rig.tell(compileMillis());
            } else if (order == SWITCH) {
                onBaseline = !onBaseline;
            } else {
                rig.tell(runCountingBytes(onBaseline ? requireNonNull(baseline) : trial, order));
            }
        }
    }

    private Result drive(Case subject, Case.Trial trial, Case.@Nullable Trial baseline) {
        long start = System.nanoTime();
        // The first cases compile the most, so each may take three times an even share of what is left.
        long count = warmUp(trial, Math.min(3 * warmUpLeft / (casesLeft-- + 2), ALL_WARM_UPS_NANOS / 10));
        long baselineCount = baseline == null ? 0 : onBaseline(() -> warmUp(baseline, MIN_WARM_UP_NANOS));
        warmUpLeft -= System.nanoTime() - start;
        Histogram laps = rig.laps.copy();
        laps.reset();
        List<Result.Batch> batches = new ArrayList<>();
        long end = System.nanoTime() + MEASURING_NANOS;
        while (batches.size() < (System.nanoTime() < end ? BATCHES : MIN_BATCHES)) {
            double baselineNanos =
                    baseline == null ? 0 : (double) onBaseline(() -> time(baseline, baselineCount)) / baselineCount;
            double baselineBytes = baseline == null ? 0 : (double) allocatedBytes / baselineCount;
            double before = measureFloor();
            rig.laps.reset();
            long cpuBefore = rig.cpuNanos();
            double nanos = (double) time(trial, count);
            double cpuShare = (rig.cpuNanos() - cpuBefore) / nanos;
            laps.add(rig.laps);
            double bytes = Math.max((double) allocatedBytes / count, baselineBytes);
            batches.add(new Result.Batch(nanos / count, before, measureFloor(), cpuShare, bytes, baselineNanos));
        }
        return Result.of(subject, batches, laps);
    }

    private long onBaseline(LongSupplier measurement) {
        rig.tell(SWITCH);
        long result = measurement.getAsLong();
        rig.tell(SWITCH);
        return result;
    }

    /** Runs until the JIT has nothing more to do in either process, and gives the count that fills a batch. */
    private long warmUp(Case.Trial trial, long maxNanos) {
        long start = System.nanoTime();
        long step = trial.granularity();
        long count = step;
        int quietRounds = 0;
        for (long compiled = -1, elapsed = 0;
                elapsed < MIN_WARM_UP_NANOS || (quietRounds < QUIET_ROUNDS && elapsed < maxNanos);
                elapsed = System.nanoTime() - start) {
            // Many short runs, so that each loop is compiled as a whole method, with its exit.
            for (long until = System.nanoTime() + ROUND_NANOS; System.nanoTime() < until; ) {
                long nanos = Math.max(time(trial, count), 1);
                count = Math.clamp(count * (ROUND_NANOS / 100) / nanos, 1, 2 * count);
                count = Math.ceilDiv(count, step) * step;
            }
            measureFloor();
            rig.tell(COMPILE_TIME);
            long nowCompiled = compileMillis() + rig.hear();
            quietRounds = nowCompiled - compiled <= 1 ? quietRounds + 1 : 0;
            compiled = nowCompiled;
        }
        long fastest = time(trial, count);
        fastest = Math.min(fastest, time(trial, count));
        return Math.max(count * BATCH_NANOS / Math.max(fastest, 1) / step, 1) * step;
    }

    private static long compileMillis() {
        return ManagementFactory.getCompilationMXBean().getTotalCompilationTime();
    }

    private double measureFloor() {
        rig.tell(FLOOR);
        return floor.measure();
    }

    /** The time until both processes have finished. */
    private long time(Case.Trial trial, long count) {
        rig.beginLaps();
        long start = System.nanoTime();
        rig.tell(count);
        allocatedBytes = runCountingBytes(trial, count) + rig.hear();
        return System.nanoTime() - start;
    }

    private long runCountingBytes(Case.Trial trial, long count) {
        long before = threads.getCurrentThreadAllocatedBytes();
        trial.run(count);
        return threads.getCurrentThreadAllocatedBytes() - before;
    }
}
