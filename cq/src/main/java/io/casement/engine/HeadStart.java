package io.casement.engine;
/**
 * Decides when a reader should leave a link alone for a moment. One that has caught up with a writer going flat out
 * takes each cache line away while it is being written, which slows both severalfold. Letting the writer get ahead ends
 * that, but delays the next message, so it is done only in a long, dense run of messages that nothing answers.
 */
final class HeadStart {
    static final int MIN_RUN = 256;

    /** More empty looks than this, about a microsecond of them, end a run. */
    static final int MAX_GAP = 32;

    /** So few that the head start shrinks to nothing unless the writer sends some five million messages a second. */
    static final int SPINS_PER_MESSAGE = 8;

    static final int MAX_SPINS = 512;

    private long receivedBefore;
    private long sentBefore;
    private long emptyLooks;
    private long run;

    /** For each look that finds the link empty, given its running totals of messages: how many spins to stay away. */
    int spinsAfterEmptyLook(long received, long sent) {
        long batch = received - receivedBefore;
        if (batch == 0) {
            emptyLooks++;
            return 0;
        }
        run = sent == sentBefore && emptyLooks <= MAX_GAP ? run + batch : 0;
        receivedBefore = received;
        sentBefore = sent;
        emptyLooks = 0;
        return run < MIN_RUN ? 0 : (int) Math.min(SPINS_PER_MESSAGE * batch, MAX_SPINS);
    }
}
