package io.casement.window.base;

import static java.util.Objects.requireNonNull;

import io.casement.WaitTimeoutException;
import io.casement.reduce.Kernel;
import io.casement.shm.memory.Span;
import io.casement.shm.memory.Word;
import io.casement.shm.wait.Deadline;
import io.casement.window.LockMode;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Checks one origin's operations against the window's bounds, access mode, epoch and lifecycle.
 *
 * <p>A close from another thread replaces the memory with private zero pages. So a call that returns data also calls
 * {@link #requireOpen} after it has read the data.
 */
public final class AccessChecks {
    private final String description;
    private final @Nullable Word replacedFlag;
    private final long size;
    private final boolean writable;
    /** Null unless the window belongs to a group window. */
    private @Nullable AccessEpoch epoch;

    /** Null unless the data is in this program's own memory. */
    private @Nullable Runnable memoryCheck;

    private int skew;
    private long timeoutNanos = Deadline.NEVER;
    private volatile boolean closed;

    /** {@code replacedFlag} is null for a remote window, whose responses report that it has been replaced. */
    public AccessChecks(String owner, String name, long size, boolean writable, @Nullable Word replacedFlag) {
        description = "window " + name + " of " + owner;
        this.size = size;
        this.writable = writable;
        this.replacedFlag = replacedFlag;
    }

    public long size() {
        return size;
    }

    @Override
    public String toString() {
        return description;
    }

    public boolean isWritable() {
        return writable;
    }

    public boolean isClosed() {
        return closed;
    }

    public void markClosed() {
        closed = true;
    }

    public boolean isInGroup() {
        return epoch != null;
    }

    public void joinGroup(AccessEpoch target) {
        epoch = target;
    }

    /** Says how far the window's first byte is past a multiple of 8. */
    public void setSkew(int bytes) {
        skew = bytes;
    }

    /** Adds a check to every access, which throws if the memory has been freed. */
    public void setMemoryCheck(Runnable check) {
        memoryCheck = check;
    }

    public long timeoutNanos() {
        return timeoutNanos;
    }

    public void setTimeout(Duration timeout) {
        timeoutNanos = TimeUnit.NANOSECONDS.convert(timeout);
    }

    public void requireOpen() {
        if (closed) {
            throw closedException();
        }
    }

    public IllegalStateException closedException() {
        return new IllegalStateException("The " + description + " has been closed");
    }

    public boolean isReplaced() {
        return replacedFlag != null && replacedFlag.getAcquire() != 0;
    }

    public IllegalStateException replacedException() {
        return new IllegalStateException("The " + description + " has been replaced by a new one. Attach to that");
    }

    public IllegalStateException withdrawnException() {
        return new IllegalStateException(
                "The " + description + " has been closed by its owner, whose own memory it was");
    }

    public void requireCurrent() {
        requireNotReplaced();
        requireOpen();
    }

    /** Checks a put or a get. In a group window, this may wait for the target's post. */
    public void requireAccess(long offset, long length, boolean write) {
        requireRange(offset, length);
        requirePermitted(write);
    }

    /**
     * Returns whether {@link #requireAccess} would return at once and change no state. The caller has checked that the
     * offset and the length are not negative.
     */
    public boolean allows(long offset, long length, boolean write) {
        return offset <= size - length
                && (writable || !write)
                && memoryCheck == null
                && (epoch == null || epoch.isAccessReady())
                && !closed;
    }

    /** Checks an atomic, an accumulate or an access to a versioned record. */
    public void requireAtomic(long offset, long length, int alignment, boolean write) {
        requireAligned(offset, length, alignment);
        requirePermitted(write);
    }

    /** Checks a get-and-accumulate that fills {@code into}, and returns the segment that holds its operands. */
    MemorySegment checkedOperands(long offset, MemorySegment source, MemorySegment into, Kernel kernel) {
        MemorySegment operands = kernel.arithmetic().writes() ? source : into;
        long length = into.byteSize();
        if (operands.byteSize() != length) {
            throw new IllegalArgumentException("The source has " + operands.byteSize()
                    + " bytes and the result's buffer " + length + ", but they must have the same");
        }
        kernel.requireWholeElements(length);
        requireCombinable(offset, length, kernel, operands, into);
        return operands;
    }

    /** Makes every check of an accumulate up front, so that none can fail after the window has begun to change. */
    void requireCombinable(
            long offset, long length, Kernel kernel, MemorySegment source, @Nullable MemorySegment into) {
        Span.requireAccess(source, false);
        if (into != null) {
            Span.requireAccess(into, true);
        }
        requireAtomic(
                offset, length, kernel.arithmetic().size(), kernel.arithmetic().writes());
    }

    public void requireAligned(long offset, long length, int alignment) {
        requireRange(offset, length);
        if (((offset + skew) & (alignment - 1)) != 0) {
            throw new IllegalArgumentException("The offset " + offset + " in the " + description
                    + " is misaligned: this operation needs a multiple of " + alignment
                    + (skew == 0 ? "" : ", and the window's memory starts " + skew + " bytes past one of 8"));
        }
        requireNotReplaced();
    }

    public void requireLockable(LockMode mode) {
        // As requireCurrent, which would be too deep for the JIT to inline: see Raw.
        requireNotReplaced();
        requireOpen();
        requireWritableIf(requireNonNull(mode) == LockMode.EXCLUSIVE);
        if (epoch != null) {
            epoch.requireLockable();
        }
    }

    public void onLockChanged(boolean held) {
        if (epoch != null) {
            epoch.setLocked(held);
        }
    }

    public WaitTimeoutException timeoutException(String origin, String activity, long bytesDone) {
        return new WaitTimeoutException("Gave up on the " + description + " after "
                + TimeUnit.NANOSECONDS.toMillis(timeoutNanos)
                + " ms, with " + bytesDone + " bytes done: " + origin + " is alive, and was in the middle of "
                + activity + " at every look. If it has stopped, resume or end it");
    }

    private void requireNotReplaced() {
        if (isReplaced()) {
            throw replacedException();
        }
    }

    private void requirePermitted(boolean write) {
        requireWritableIf(write);
        if (epoch != null) {
            epoch.beginAccess();
        }
    }

    private void requireRange(long offset, long length) {
        requireOpen();
        if (memoryCheck != null) {
            memoryCheck.run();
        }
        if ((offset | length) < 0 || offset > size - length) {
            throw new IndexOutOfBoundsException(
                    length + " bytes at offset " + offset + " lie outside the " + description + ", which has " + size);
        }
    }

    private void requireWritableIf(boolean write) {
        if (write && !writable) {
            throw new IllegalStateException("The " + description + " is attached read-only");
        }
    }
}
