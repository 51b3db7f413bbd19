package io.casement.tools.bench;

import java.util.function.Function;

/** One row of the table. Both processes call {@code setUp}, and then run the trial for the same counts. */
record Case(String id, String title, Kind kind, Function<Rig, Trial> setUp) {
    /** What a case reports. */
    enum Kind {
        /** A distribution of times. The trial calls {@link Rig#lap} once in each round trip. */
        ROUND_TRIP,
        /** Operations per second. */
        RATE,
        /** Time per operation. */
        COST
    }

    /** One side's part in a case. */
    interface Trial extends AutoCloseable {
        void run(long count);

        /** Counts are multiples of this. */
        default long granularity() {
            return 1;
        }

        @Override
        default void close() {}
    }
}
