package io.casement.tools.bench;

import com.google.gson.Gson;
import com.sun.management.ThreadMXBean;
import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.HdrHistogram.Histogram;

/**
 * One of the two processes. For each case the driver warms up, then times batches, each between two measurements of the
 * floor, and prints the result as a line of JSON. The follower does its part for whatever counts it is told.
 */
public final class Side {
    private static final int BATCHES = 7;
    private static final long BATCH_NANOS = TimeUnit.MILLISECONDS.toNanos(20);
    private static final long MIN_WARM_UP_NANOS = TimeUnit.MILLISECONDS.toNanos(100);
    private static final long MAX_WARM_UP_NANOS = TimeUnit.MILLISECONDS.toNanos(1000);
    private static final long PAUSE_NANOS = TimeUnit.MILLISECONDS.toNanos(10);

    private static final long END = 0;
    private static final long FLOOR = -1;
    private static final long PAUSE = -2;

    private final ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
    private final Rig rig;
    private final Floor floor;
    private long allocatedBytes;

    private Side(Rig rig) {
        this.rig = rig;
        floor = new Floor(rig, "yardstick");
    }

    /** Arguments: the domain, 0 for the driver or 1, a CPU or -1, and the ids of the cases. */
    public static void main(String[] arguments) {
        Thread.ofPlatform().daemon().start(Side::exitWithParent);
        List<String> ids = List.of(arguments).subList(3, arguments.length);
        try (Rig rig = new Rig(arguments[0], arguments[1].equals("0"), Integer.parseInt(arguments[2]))) {
            Side side = new Side(rig);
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
        try (Case.Trial trial = subject.setUp().apply(rig)) {
            if (rig.isDriver) {
                Result result = drive(subject, trial);
                rig.tell(END);
                System.out.println(new Gson().toJson(result));
            } else {
                follow(trial);
            }
        }
    }

    private void follow(Case.Trial trial) {
        for (long order = rig.hear(); order != END; order = rig.hear()) {
            if (order == FLOOR) {
                floor.measure();
            } else if (order == PAUSE) {
                rig.tell(pause());
            } else {
                rig.tell(runCountingBytes(trial, order));
            }
        }
    }

    private Result drive(Case subject, Case.Trial trial) {
        long count = warmUp(trial);
        Histogram laps = rig.laps.copy();
        laps.reset();
        List<Result.Batch> batches = new ArrayList<>();
        for (int i = 0; i < BATCHES; i++) {
            double before = measureFloor();
            rig.laps.reset();
            double nanos = (double) time(trial, count) / count;
            laps.add(rig.laps);
            batches.add(new Result.Batch(nanos, before, measureFloor(), (double) allocatedBytes / count));
        }
        return Result.of(subject, batches, laps);
    }

    /** Runs until the JIT has nothing more to do in either process, and gives the count that fills a batch. */
    private long warmUp(Case.Trial trial) {
        long start = System.nanoTime();
        long step = trial.granularity();
        long count = step;
        int quietRounds = 0;
        for (long compiled = -1, elapsed = 0;
                elapsed < MIN_WARM_UP_NANOS || (quietRounds < 2 && elapsed < MAX_WARM_UP_NANOS);
                elapsed = System.nanoTime() - start) {
            // Many short runs, so that each loop is compiled as a whole method, with its exit.
            for (long until = System.nanoTime() + BATCH_NANOS; System.nanoTime() < until; ) {
                long nanos = Math.max(time(trial, count), 1);
                count = Math.clamp(count * (BATCH_NANOS / 100) / nanos, 1, 2 * count);
                count = Math.ceilDiv(count, step) * step;
            }
            measureFloor();
            rig.tell(PAUSE);
            long nowCompiled = pause() + rig.hear();
            quietRounds = nowCompiled == compiled ? quietRounds + 1 : 0;
            compiled = nowCompiled;
        }
        long fastest = time(trial, count);
        fastest = Math.min(fastest, time(trial, count));
        return Math.max(count * BATCH_NANOS / Math.max(fastest, 1) / step, 1) * step;
    }

    /** Leaves the CPU to the JIT for a moment, and gives the time that it has spent so far. */
    private static long pause() {
        LockSupport.parkNanos(PAUSE_NANOS);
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
