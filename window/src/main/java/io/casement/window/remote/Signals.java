package io.casement.window.remote;

import org.agrona.collections.Long2LongHashMap;

/** The posts and completes that have come from other hosts for one part of a group's window. For any thread. */
public final class Signals {
    private final Long2LongHashMap counts = new Long2LongHashMap(0);

    /** Takes one that came from the endpoint with this incarnation, if there is one. */
    public synchronized boolean take(long incarnation, boolean isPost) {
        long key = keyOf(incarnation, isPost);
        long count = counts.remove(key);
        if (count > 1) {
            counts.put(key, count - 1);
        }
        return count > 0;
    }

    synchronized void add(long incarnation, boolean isPost) {
        long key = keyOf(incarnation, isPost);
        counts.put(key, counts.get(key) + 1);
    }

    private static long keyOf(long incarnation, boolean isPost) {
        return isPost ? incarnation : -incarnation;
    }
}
