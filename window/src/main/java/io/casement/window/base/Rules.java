package io.casement.window.local;

import static java.util.Objects.requireNonNull;

import io.casement.WaitTimeoutException;
import io.casement.shm.wait.Deadline;
import io.casement.window.LockMode;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * What one origin may do with a window just now, and the errors that say why not.
 *
 * <p>Closing from another thread turns the memory into private zeros, so a call that reports anything checks for that
 * afterwards as well.
 */
final class Rules {
    private final String title;
    private final WindowFile file;
    private final long size;
    private final boolean writable;
    /** Null unless the window is part of a group's. */
    private Epochs.@Nullable Target epochs;

    private long timeoutNanos = Deadline.NEVER;
    private volatile boolean closed;

    Rules(String title, WindowFile file, boolean writable) {
        this.title = title;
        this.file = file;
        this.writable = writable;
        size = file.size;
    }

    @Override
    public String toString() {
        return title;
    }

    boolean isWritable() {
        return writable;
    }

    boolean isClosed() {
        return closed;
    }

    void markClosed() {
        closed = true;
    }

    boolean isInGroup() {
        return epochs != null;
    }

    void joinGroup(Epochs.Target target) {
        epochs = target;
    }

    long timeoutNanos() {
        return timeoutNanos;
    }

    void setTimeout(Duration timeout) {
        timeoutNanos = TimeUnit.NANOSECONDS.convert(timeout);
    }

    void requireOpen() {
        if (closed) {
            throw new IllegalStateException("The " + title + " has been closed");
        }
    }

    void requireCurrent() {
        if (file.isReplaced()) {
            throw new IllegalStateException("The " + title + " has been replaced by a new one. Attach to that");
        }
        requireOpen();
    }

    /** For a put or a get. In a group's window this may wait for the target's post. */
    void requireAccess(long offset, long length, boolean write) {
        requireRange(offset, length);
        requireWritableIf(write);
        if (epochs != null) {
            epochs.admit();
        }
    }

    /** For an atomic, an accumulate or a versioned record. */
    void requireAtomic(long offset, long length, int alignment, boolean write) {
        requireAligned(offset, length, alignment);
        requireAccess(offset, length, write);
    }

    void requireAligned(long offset, long length, int alignment) {
        requireRange(offset, length);
        if ((offset & (alignment - 1)) != 0) {
            throw new IllegalArgumentException("The offset " + offset + " in the " + title
                    + " is misaligned: this operation needs a multiple of " + alignment);
        }
        requireCurrent();
    }

    void requireLockable(LockMode mode) {
        requireCurrent();
        requireWritableIf(requireNonNull(mode) == LockMode.EXCLUSIVE);
        if (epochs != null) {
            epochs.requireLockable();
        }
    }

    void onLockChanged(boolean held) {
        if (epochs != null) {
            epochs.setLocked(held);
        }
    }

    WaitTimeoutException stalledBy(String origin, String activity, long bytesDone) {
        return new WaitTimeoutException("Gave up on the " + title + " after "
                + TimeUnit.NANOSECONDS.toMillis(timeoutNanos)
                + " ms, with " + bytesDone + " bytes done: " + origin + " is alive, and was in the middle of "
                + activity + " at every look. If it has stopped, resume or end it");
    }

    private void requireRange(long offset, long length) {
        requireOpen();
        if ((offset | length) < 0 || offset > size - length) {
            throw new IndexOutOfBoundsException(
                    length + " bytes at offset " + offset + " lie outside the " + title + ", which has " + size);
        }
    }

    private void requireWritableIf(boolean write) {
        if (write && !writable) {
            throw new IllegalStateException("The " + title + " is attached read-only");
        }
    }
}
