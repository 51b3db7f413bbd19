package io.casement.window.base;

/** The epochs of a group's window, as they bear on one rank's part of it. */
public interface Epoch {
    /** Requires an access epoch for this part, and may wait for its owner's post. */
    void admit();

    /** Whether {@link #admit} would return at once and change nothing. */
    boolean isUnderWay();

    void requireLockable();

    void setLocked(boolean held);
}
