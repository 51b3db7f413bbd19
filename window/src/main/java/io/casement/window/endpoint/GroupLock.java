package io.casement.window.endpoint;

import io.casement.window.WindowLock;
import java.lang.invoke.VarHandle;
import java.util.ArrayList;
import java.util.List;
import org.agrona.CloseHelper;

/**
 * A passive epoch that is not one window's own lock: shared locks on every rank, or an assertion that none is needed.
 */
public final class GroupLock implements WindowLock {
    private final Runnable onUnlock;
    private final List<WindowLock> locks = new ArrayList<>();
    private boolean held;

    GroupLock(Runnable onUnlock) {
        this.onUnlock = onUnlock;
    }

    @Override
    public boolean holderDied() {
        requireHeld();
        boolean any = false;
        for (int i = 0; i < locks.size(); i++) {
            any |= locks.get(i).holderDied();
        }
        return any;
    }

    @Override
    public void close() {
        requireHeld();
        held = false;
        VarHandle.fullFence();
        try {
            onUnlock.run();
        } finally {
            releaseLocks();
        }
    }

    void add(WindowLock lock) {
        locks.add(lock);
    }

    GroupLock markHeld() {
        held = true;
        return this;
    }

    void releaseLocks() {
        // Each is closed even if another's owner has been lost.
        try {
            CloseHelper.closeAll(locks);
        } finally {
            locks.clear();
        }
    }

    private void requireHeld() {
        if (!held) {
            throw new IllegalStateException("This lock is not held: it has been unlocked");
        }
    }
}
