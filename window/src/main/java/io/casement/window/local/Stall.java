package io.casement.window.local;

/** One wait for another origin, which now and then suggests that the caller ask the kernel whether that is alive. */
abstract sealed class Stall permits BriefStall, PatientStall {
    /** Set by a pause. */
    protected boolean checkDue;

    /**
     * Starts a wait. One that {@code canBeWoken} is ended by {@link Origins#wakeSleepers}, and must itself end with
     * {@link #end}. Any other naps, for longer each time.
     */
    abstract void begin(long nanos, boolean canBeWoken);

    /** Waits a little. False once the time is up, and the caller has had a last chance to look for a death. */
    abstract boolean pause();

    /** Whether it is time to spend a system call on the liveness of whoever is in the way. */
    final boolean isCheckDue() {
        return checkDue;
    }

    /** Says that whoever is in the way is alive. Until then checks stay due, so that a row of the dead goes at once. */
    final void foundAlive() {
        checkDue = false;
    }

    /** Says that whoever is in the way is moving, so that this wait does not nap. Its time limit stands. */
    abstract void noteProgress();

    abstract void end();
}
