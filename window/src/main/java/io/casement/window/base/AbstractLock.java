package io.casement.window.base;

import io.casement.WaitTimeoutException;
import io.casement.window.LockMode;
import io.casement.window.WindowLock;
import io.casement.window.local.TicketLock;
import io.casement.window.remote.RemoteLock;
import java.util.concurrent.TimeUnit;

/** A window's own lock. One object serves each time that the window is locked. */
public abstract sealed class AbstractLock implements WindowLock permits TicketLock, RemoteLock {
    protected final Rules rules;
    private boolean held;

    protected AbstractLock(Rules rules) {
        this.rules = rules;
    }

    public final WindowLock acquire(LockMode mode, long timeoutNanos) {
        if (!tryAcquire(mode, timeoutNanos)) {
            throw new WaitTimeoutException("Could not lock the " + rules + " within "
                    + TimeUnit.NANOSECONDS.toMillis(Math.max(timeoutNanos, 0)) + " ms: " + obstacle());
        }
        return this;
    }

    public abstract boolean tryAcquire(LockMode mode, long timeoutNanos);

    public final boolean isHeld() {
        return held;
    }

    /** Why the last attempt failed. */
    public abstract String obstacle();

    protected final void requireLockable(LockMode mode) {
        rules.requireLockable(mode);
        if (held) {
            throw new IllegalStateException("The " + rules + " is already locked here, and locks do not nest");
        }
    }

    protected final void setHeld(boolean nowHeld) {
        held = nowHeld;
        rules.onLockChanged(nowHeld);
    }

    protected final void requireHeld() {
        rules.requireOpen();
        if (!held) {
            throw new IllegalStateException("The lock of the " + rules + " is not held: it has been unlocked");
        }
    }
}
