package io.casement.monitor;

/** A number for each {@link EndpointMetric}. One thread writes, and another may read. */
@SuppressWarnings("EnumOrdinal")
public final class EndpointCounts {
    static final int WORDS = EndpointMetric.values().length;
    private static final int NONE = -1;

    final long[] words = new long[WORDS];

    private int timing = NONE;

    public void add(EndpointMetric metric, long amount) {
        words[metric.ordinal()] += amount;
    }

    /**
     * Says which time the thread is spending, until {@link #stopTiming}. The background thread samples that, because
     * two readings of the clock would be a good part of a barrier.
     */
    public void startTiming(EndpointMetric metric) {
        timing = metric.ordinal();
    }

    public void stopTiming() {
        timing = NONE;
    }

    /** Adds the time since the last sample to whatever {@code sampled} is timing now. */
    void sample(EndpointCounts sampled, long nanos) {
        int metric = sampled.timing;
        if (metric != NONE) {
            words[metric] += nanos;
        }
    }

    void setToSum(EndpointCounts one, EndpointCounts other) {
        for (int word = 0; word < WORDS; word++) {
            words[word] = one.words[word] + other.words[word];
        }
    }
}
