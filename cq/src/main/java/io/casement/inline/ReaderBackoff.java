package io.casement.inline;

import java.util.function.BooleanSupplier;
import java.util.function.LongSupplier;

/**
 * Keeps a reader away from a ring for a moment when it has caught up with a writer that is going flat out. Otherwise it
 * takes each cache line away while that is being written, which slows both severalfold.
 *
 * <p>A pause delays the next message, so there is one only in a <i>flood</i>: a run that comes faster than any paced
 * feed, and that nothing answers. Each pause must bring a batch at that rate too, or the flood is over.
 */
public final class ReaderBackoff {
    static final int MIN_RUN = 256;

    /** A flood is faster than 6.6 million messages a second, or than {@link #BYTES_PER_NANO}. */
    static final long NANOS_PER_MESSAGE = 150;

    static final long BYTES_PER_NANO = 4;
    static final long MIN_PAUSE_NANOS = 2000;

    /**
     * Pauses double up to this while a flood lasts. A reader's hardware prefetcher takes some dozens of lines beyond the
     * last message, and between distant CPUs the writer needs several microseconds to get past those.
     */
    static final long MAX_PAUSE_NANOS = 16_000;

    /** A pause in which the writer could fill the ring would only hold it up. */
    private static final int RING_BYTES_PER_NANO_OF_PAUSE = 16;

    private final LongSupplier clock;
    private final LongSupplier messagesSent;
    private final BooleanSupplier hasOtherInput;
    private final long maxPauseNanos;
    private long pauseNanos;
    private long nextJudgement = MIN_RUN;
    private long runStartNanos;
    private long messagesBefore;
    private long bytesBefore;
    private long sentBefore;

    /**
     * @param messagesSent a running total of what could be answers
     * @param hasOtherInput ends a pause early
     */
    public ReaderBackoff(long ringBytes, LongSupplier clock, LongSupplier messagesSent, BooleanSupplier hasOtherInput) {
        this.clock = clock;
        this.messagesSent = messagesSent;
        this.hasOtherInput = hasOtherInput;
        maxPauseNanos = Math.min(ringBytes / RING_BYTES_PER_NANO_OF_PAUSE, MAX_PAUSE_NANOS);
        runStartNanos = clock.getAsLong();
    }

    /** For a look that found the ring empty, given running totals of the messages and the ring's bytes read. */
    public void onCaughtUp(long messages, long bytes) {
        if (messages >= nextJudgement) {
            pauseIfFlooded(messages, bytes);
        }
    }

    private void pauseIfFlooded(long messages, long bytes) {
        long now = clock.getAsLong();
        long sent = messagesSent.getAsLong();
        long allowance =
                Math.max((messages - messagesBefore) * NANOS_PER_MESSAGE, (bytes - bytesBefore) / BYTES_PER_NANO);
        boolean flooded = sent == sentBefore && now - runStartNanos <= allowance;
        nextJudgement = messages + (flooded ? 1 : MIN_RUN);
        pauseNanos = flooded ? Math.min(Math.max(2 * pauseNanos, MIN_PAUSE_NANOS), maxPauseNanos) : 0;
        runStartNanos = now;
        messagesBefore = messages;
        bytesBefore = bytes;
        sentBefore = sent;
        while (flooded && clock.getAsLong() - now < pauseNanos && !hasOtherInput.getAsBoolean()) {
            Thread.onSpinWait();
        }
    }
}
