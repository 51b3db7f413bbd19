package io.casement.engine;

import java.util.function.LongSupplier;

/**
 * Decides when a reader should leave a link alone for a moment. One that has caught up with a writer going flat out
 * takes each cache line away while it is being written, which slows both severalfold. Letting the writer get ahead ends
 * that, but delays the next message, so it is done only in a <i>flood</i>: a long, dense run that nothing answers.
 */
final class HeadStart {
    static final int MIN_RUN = 256;
    static final long MAX_NANOS_PER_MESSAGE = 500;

    /** So few that the head start shrinks unless the writer sends some five million messages a second. */
    static final int SPINS_PER_MESSAGE = 8;

    static final int MAX_SPINS = 512;

    private final LongSupplier clock;
    private long receivedBefore;
    private long sentBefore;
    private boolean inFlood;

    /** The unanswered messages since the clock was last read. */
    private long run;

    private long runStart;

    HeadStart(LongSupplier clock) {
        this.clock = clock;
        runStart = clock.getAsLong();
    }

    /** For each look that finds the link empty, given its running totals of messages: how many spins to stay away. */
    int spinsAfterEmptyLook(long received, long sent) {
        long batch = received - receivedBefore;
        if (batch == 0) {
            return 0;
        }
        receivedBefore = received;
        run += batch;
        if (sent != sentBefore) {
            sentBefore = sent;
            run = 0;
            inFlood = false;
        } else if (inFlood || run >= MIN_RUN) {
            judgeRun();
        }
        return inFlood ? (int) Math.min(SPINS_PER_MESSAGE * batch, MAX_SPINS) : 0;
    }

    private void judgeRun() {
        long now = clock.getAsLong();
        inFlood = now - runStart <= run * MAX_NANOS_PER_MESSAGE;
        runStart = now;
        run = 0;
    }
}
