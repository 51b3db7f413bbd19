package io.casement.window.local;

import io.casement.shm.wait.Deadline;
import java.util.concurrent.TimeUnit;

/**
 * The wait of an origin that stands in for another host. Its thread has other links to serve and must not touch the
 * engine, so it spins for about as long as a running process holds the gate, and gives up. The operation is tried
 * again.
 */
final class BriefStall extends Stall {
    private static final long SPIN_NANOS = TimeUnit.MICROSECONDS.toNanos(30);

    private long deadline;
    private boolean checked;

    @Override
    void begin(long nanos, boolean canBeWoken) {
        deadline = Deadline.NEVER;
        checkDue = false;
        checked = false;
    }

    @Override
    boolean pause() {
        if (checked) {
            return false;
        }
        Thread.onSpinWait();
        long now = Deadline.now();
        deadline = Math.min(deadline, now + SPIN_NANOS);
        checked = now >= deadline;
        checkDue = checked;
        return true;
    }

    @Override
    void noteProgress() {}

    @Override
    void end() {}
}
