package io.casement.window.local;

import io.casement.engine.Engine;
import io.casement.shm.wait.Deadline;
import java.util.concurrent.TimeUnit;

/**
 * One wait for another origin. It spins at first, and only if that is not enough does it read the clock, run the
 * engine, and now and then suggest that the caller ask the kernel whether the other is alive.
 */
final class Stall {
    private static final int SPINS = 256;
    private static final long FIRST_CHECK_NANOS = TimeUnit.MICROSECONDS.toNanos(50);

    private static final long MAX_CHECK_NANOS = TimeUnit.MILLISECONDS.toNanos(25);

    private final Engine engine;
    private final Origins origins;
    private final Rules rules;
    private long timeoutNanos;
    private boolean wakeable;
    private int spins;
    private long deadline;
    private long nextCheck;
    private long checkInterval;
    private boolean checkDue;

    Stall(Engine engine, Origins origins, Rules rules) {
        this.engine = engine;
        this.origins = origins;
        this.rules = rules;
    }

    /**
     * Starts a wait. One that is {@code wakeable} is ended by {@link Origins#wakeSleepers}, and must itself end with
     * {@link #end}. Any other naps, for longer each time.
     */
    void begin(long nanos, boolean canBeWoken) {
        timeoutNanos = nanos;
        wakeable = canBeWoken;
        spins = nanos <= 0 ? SPINS : 0;
        checkDue = false;
    }

    /** Waits a little. False once the time is up, and the caller has had a last chance to look for a death. */
    boolean pause() {
        if (spins < SPINS) {
            spins++;
            Thread.onSpinWait();
            return true;
        }
        rules.requireCurrent();
        long now = Deadline.now();
        if (spins == SPINS) {
            spins++;
            deadline = Deadline.afterNanos(Math.max(timeoutNanos, 0));
            checkInterval = FIRST_CHECK_NANOS;
            nextCheck = Math.min(now + checkInterval, deadline);
            engine.beginWait();
        }
        if (nextCheck > deadline) {
            return false;
        }
        if (now >= nextCheck) {
            checkDue = true;
            checkInterval = Math.min(2 * checkInterval, MAX_CHECK_NANOS);
            nextCheck = now >= deadline ? Deadline.NEVER : Math.min(now + checkInterval, deadline);
        } else {
            if (wakeable && checkInterval > FIRST_CHECK_NANOS) {
                origins.wantWaking();
            }
            engine.pause(nextCheck);
        }
        return true;
    }

    /** Whether it is time to spend a system call on the liveness of whoever is in the way. */
    boolean isCheckDue() {
        return checkDue;
    }

    /** Says that whoever is in the way is alive. Until then checks stay due, so that a row of the dead goes at once. */
    void foundAlive() {
        checkDue = false;
    }

    /** Says that whoever is in the way is moving, so that this wait does not nap. Its time limit stands. */
    void noteProgress() {
        if (spins > SPINS && nextCheck != Deadline.NEVER) {
            checkInterval = FIRST_CHECK_NANOS;
            nextCheck = Math.min(nextCheck, Deadline.afterNanos(checkInterval));
            engine.beginWait();
        }
    }

    void end() {
        if (spins > SPINS) {
            origins.stopWaiting();
        }
    }
}
