package io.casement;

/** What a thread does while it waits. */
public enum WaitMode {
    /** Busy-polls and makes no system call. For a thread with a CPU to itself. */
    SPIN,
    /** Busy-polls, and after 10 µs yields the CPU between polls. */
    YIELD,
    /** As {@link #YIELD}, and after 200 µs more sleeps until woken. Idle costs no CPU. */
    ADAPTIVE
}
