package io.casement.monitor;

import java.util.Locale;

/** Something that is counted, and what to call it. */
public interface Metric {
    /** How the number behaves. */
    enum Kind {
        /** It only grows. */
        TOTAL,
        /** It only grows, and is in nanoseconds. */
        TIME,
        /** It goes up and down. */
        LEVEL
    }

    String name();

    Kind kind();

    String meaning();

    default String key() {
        return name().toLowerCase(Locale.ROOT);
    }
}
