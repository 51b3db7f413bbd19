package io.casement.window;

/** How a window's lock is held. */
public enum LockMode {
    /** Beside other shared holders. */
    SHARED,
    /** Alone. */
    EXCLUSIVE
}
