package io.casement.shm.wait;

import java.util.concurrent.TimeUnit;

/** What a thread does between two looks that found nothing: spin, then yield, then sleep. One thread at a time. */
public final class Idler {
    /** Bounds how long a wake-up that was missed goes unnoticed. Only one just before a sleep can be. */
    private static final long FIRST_SLEEP_NANOS = TimeUnit.MILLISECONDS.toNanos(25);
    /** Bounds how long an interrupt goes unnoticed. */
    private static final long LATER_SLEEP_NANOS = TimeUnit.MILLISECONDS.toNanos(100);

    private static final long SPIN_NANOS = TimeUnit.MICROSECONDS.toNanos(10);
    private static final long YIELD_NANOS = TimeUnit.MICROSECONDS.toNanos(200);
    /** A yield that takes this long has given a time slice to a thread that keeps the CPU, such as the JIT's. */
    private static final long COSTLY_YIELD_NANOS = TimeUnit.MILLISECONDS.toNanos(1);

    private static final long YIELD_BAN_NANOS = TimeUnit.MILLISECONDS.toNanos(100);
    private static final long SPIN_IN_PLACE_OF_YIELD_NANOS = TimeUnit.MICROSECONDS.toNanos(60);
    private static final int SPINS_PER_CLOCK_READ = 64;

    private static final int SPINNING = 0;
    private static final int YIELDING = 1;
    private static final int SLEEPING = 2;

    /** The owner's part in going to sleep. */
    public interface Sleeper {
        /** Sleep is some way off: ask to be woken. The polling that follows covers anyone who missed the request. */
        void beforeSleep();

        /** The next step is a sleep, so whatever this thread alone would have seen needs another to look at it. */
        void onSleep();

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
    private long sleepNanos;
    private long yieldsBannedUntil;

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

    /** Whether a sleep is some way off, so that it is time to ask to be woken. */
    public boolean isDrowsy() {
        return maySleep && phase != SPINNING;
    }

    /** A look that {@code madeSystemCalls} took as long as many that did not, so the clock is read after each. */
    public void idle(long deadline, boolean madeSystemCalls) {
        spins = madeSystemCalls ? spins | (SPINS_PER_CLOCK_READ - 1) : spins;
        if (phase == SPINNING && ++spins % SPINS_PER_CLOCK_READ != 0) {
            Thread.onSpinWait();
        } else if (mayYield) {
            escalate(deadline);
        }
    }

    private void escalate(long deadline) {
        long now = Deadline.now();
        if (phase == SLEEPING) {
            sleep(Math.min(deadline - now, sleepNanos));
        } else if (phase == YIELDING) {
            yieldOrPrepareToSleep(now);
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

    // A sleeper that is woken preempts a thread that keeps the CPU. One that yielded to it waits out its whole slice.
    @SuppressWarnings("ThreadPriorityCheck")
    private void yieldOrPrepareToSleep(long now) {
        boolean banned = maySleep && now < yieldsBannedUntil;
        if (maySleep && now - idleSince > (banned ? SPIN_IN_PLACE_OF_YIELD_NANOS : YIELD_NANOS)) {
            phase = SLEEPING;
            sleepNanos = FIRST_SLEEP_NANOS;
            doorbell.announceSleep();
        } else if (banned) {
            Thread.onSpinWait();
        } else {
            Thread.yield();
            long after = Deadline.now();
            yieldsBannedUntil = after - now > COSTLY_YIELD_NANOS ? after + YIELD_BAN_NANOS : 0;
        }
    }

    private void sleep(long nanos) {
        if (nanos <= 0) {
            return;
        }
        sleeper.onSleep();
        if (doorbell.sleep(nanos)) {
            reset();
        } else {
            sleepNanos = LATER_SLEEP_NANOS;
            sleeper.afterTimedWakeUp();
        }
    }
}
