package io.casement.shm.wait;

import java.util.concurrent.TimeUnit;

/** What a thread does between two looks that found nothing: spin, then yield, then sleep. One thread at a time. */
public final class Idler {
    /** Also bounds how long an interrupt, or a wake-up that was missed, goes unnoticed. */
    public static final long MAX_SLEEP_NANOS = TimeUnit.MILLISECONDS.toNanos(25);

    private static final long SPIN_NANOS = TimeUnit.MICROSECONDS.toNanos(10);
    private static final long YIELD_NANOS = TimeUnit.MICROSECONDS.toNanos(200);
    private static final int SPINS_PER_CLOCK_READ = 64;

    private static final int SPINNING = 0;
    private static final int YIELDING = 1;
    private static final int SLEEPING = 2;

    /** The owner's part in going to sleep. */
    public interface Sleeper {
        /** Sleep is some way off: ask to be woken. The polling that follows covers anyone who missed the request. */
        void beforeSleep();

        /** A sleep ran its full length: look everywhere. */
        void afterTimedWakeUp();
    }

    private final Doorbell doorbell;
    private final Sleeper sleeper;
    private final boolean mayYield;
    private final boolean maySleep;

    private int phase;
    private long spins;
    private long idleSince;

    public Idler(Doorbell doorbell, Sleeper sleeper, boolean mayYield, boolean maySleep) {
        this.doorbell = doorbell;
        this.sleeper = sleeper;
        this.mayYield = mayYield;
        this.maySleep = maySleep;
    }

    /** Starts again from spinning. */
    public void reset() {
        phase = SPINNING;
        spins = 0;
    }

    public void idle(long deadline) {
        if (phase == SPINNING && ++spins % SPINS_PER_CLOCK_READ != 0) {
            Thread.onSpinWait();
        } else if (mayYield) {
            escalate(deadline);
        }
    }

    @SuppressWarnings("ThreadPriorityCheck") // Yielding is the point.
    private void escalate(long deadline) {
        long now = Deadline.now();
        if (phase == SLEEPING) {
            sleep(Math.min(deadline - now, MAX_SLEEP_NANOS));
        } else if (phase == YIELDING) {
            if (maySleep && now - idleSince > YIELD_NANOS) {
                phase = SLEEPING;
                doorbell.announceSleep();
            } else {
                Thread.yield();
            }
        } else if (spins == SPINS_PER_CLOCK_READ) {
            idleSince = now;
        } else if (now - idleSince > SPIN_NANOS) {
            phase = YIELDING;
            idleSince = now;
            if (maySleep) {
                sleeper.beforeSleep();
            }
        }
    }

    private void sleep(long nanos) {
        if (nanos <= 0) {
            return;
        }
        if (doorbell.sleep(nanos)) {
            reset();
        } else {
            sleeper.afterTimedWakeUp();
        }
    }
}
