package io.casement.window.base;

import io.casement.shm.wait.Deadline;
import java.util.concurrent.TimeUnit;

/** The time that an operation which has begun is given to end, once its thread has been interrupted. Reused. */
public final class InterruptGrace {
    private static final long NANOS = TimeUnit.MILLISECONDS.toNanos(100);

    private long deadline = Deadline.NEVER;

    public void reset() {
        deadline = Deadline.NEVER;
    }

    /** For each time that the wait is interrupted. The first starts the clock. */
    public boolean hasRunOut() {
        deadline = Math.min(deadline, Deadline.afterNanos(NANOS));
        return Deadline.hasPassed(deadline);
    }
}
