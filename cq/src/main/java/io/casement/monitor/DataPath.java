package io.casement.monitor;

import java.util.Locale;

/** The ways in which a message's bytes cross a link. The order is that of {@link CounterLayout}. */
public enum DataPath {
    /** With its header. */
    INLINE,
    /** In one copy, from the sender's shared heap. */
    SHARED_HEAP,
    /** In one copy, from the sender's private memory. */
    CROSS_PROCESS,
    /** In pieces, through the ring or the fabric. */
    CHUNKED,
    /** With no copy. */
    HANDED_OVER;

    public String key() {
        return name().toLowerCase(Locale.ROOT);
    }
}
