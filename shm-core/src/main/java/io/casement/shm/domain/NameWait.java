package io.casement.shm.domain;

import io.casement.shm.wait.Deadline;
import java.nio.file.Path;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;

/** A wait for another process to finish with a file's name. That takes it a moment, unless it has been stopped. */
public final class NameWait {
    private static final long PATIENCE_NANOS = TimeUnit.SECONDS.toNanos(5);
    private static final long RETRY_NANOS = TimeUnit.MICROSECONDS.toNanos(200);

    private final Path path;
    private final long deadline = Deadline.afterNanos(PATIENCE_NANOS);

    public NameWait(Path path) {
        this.path = path;
    }

    /** For between two attempts. Throws once the time is up. */
    public void pause() {
        if (isOver()) {
            throw new IllegalStateException("Cannot replace " + path
                    + ": a process that began to close or remove it has stopped. Resume or end that process");
        }
        LockSupport.parkNanos(RETRY_NANOS);
    }

    boolean isOver() {
        return Deadline.hasPassed(deadline);
    }
}
