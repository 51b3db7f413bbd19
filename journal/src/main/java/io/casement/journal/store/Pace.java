package io.casement.journal.store;

import io.casement.shm.wait.Deadline;

/** When each record of a replay is due. The first that is asked about after the speed is set is due at once. */
final class Pace {
    private double speed = Double.POSITIVE_INFINITY;
    private long startedAt = Deadline.NEVER;
    private long firstRecordedNanos;

    /** 1 is the recorded pace, and infinity is flat out. */
    void setSpeed(double factor) {
        speed = factor;
        startedAt = Deadline.NEVER;
    }

    boolean isFlatOut() {
        return speed == Double.POSITIVE_INFINITY;
    }

    /** Zero or less if a record of that time is due now. */
    long nanosUntil(long recordedNanos) {
        if (startedAt == Deadline.NEVER) {
            startedAt = Deadline.now();
            firstRecordedNanos = recordedNanos;
        }
        return (long) ((double) (recordedNanos - firstRecordedNanos) / speed) - (Deadline.now() - startedAt);
    }
}
