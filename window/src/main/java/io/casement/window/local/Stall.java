package io.casement.window.local;

/** One wait for another origin, which now and then suggests that the caller ask the kernel whether that is alive. */
interface Stall {
    /**
     * Starts a wait. One that {@code canBeWoken} is ended by {@link Origins#wakeSleepers}, and must itself end with
     * {@link #end}. Any other naps, for longer each time.
     */
    void begin(long nanos, boolean canBeWoken);

    /** Waits a little. False once the time is up, and the caller has had a last chance to look for a death. */
    boolean pause();

    /** Whether it is time to spend a system call on the liveness of whoever is in the way. */
    boolean isCheckDue();

    /** Says that whoever is in the way is alive. Until then checks stay due, so that a row of the dead goes at once. */
    void foundAlive();

    /** Says that whoever is in the way is moving, so that this wait does not nap. Its time limit stands. */
    void noteProgress();

    void end();
}
