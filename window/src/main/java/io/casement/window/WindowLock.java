package io.casement.window;

import io.casement.window.base.AbstractLock;
import io.casement.window.endpoint.GroupLock;

/**
 * A hold on a window's lock. For its endpoint's thread, and valid until it is closed. The same object serves each time
 * that this window is locked. A call that overlaps another thread's is refused as a {@link Window}'s is, and the lock
 * stays held.
 */
public sealed interface WindowLock extends AutoCloseable permits AbstractLock, GroupLock {
    /**
     * Whether the last exclusive holder died, or closed the window, without unlocking, so that its changes may be half
     * made. Stays true for every holder until an exclusive one unlocks normally.
     */
    boolean holderDied();

    /**
     * Completes earlier operations, as {@link Window#flush} does, and unlocks.
     *
     * @throws IllegalStateException if the lock is not held
     */
    @Override
    void close();
}
