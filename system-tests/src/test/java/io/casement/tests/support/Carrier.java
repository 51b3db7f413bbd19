package io.casement.tests.support;

import io.casement.Settings;

/** The ways in which messages can travel. The contract suite runs over each. */
public enum Carrier {
    SHARED_MEMORY,
    /** Rings that wrap and fill at once, and large messages by double copy. */
    TINY_RINGS;

    public Settings apply(Settings settings) {
        return this == SHARED_MEMORY ? settings : settings.withRingSize(2048).withCrossProcessCopy(false);
    }
}
