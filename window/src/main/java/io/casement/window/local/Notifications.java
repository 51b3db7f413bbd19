package io.casement.window.local;

import static java.util.Objects.requireNonNull;

import io.casement.Peer;
import io.casement.engine.Engine;
import io.casement.shm.memory.Mapping;
import org.jspecify.annotations.Nullable;

/** Counters in a window's data that an origin can sleep on. */
final class Notifications {
    private final Mapping memory;
    private final Origins origins;
    private final Atomics atomics;
    private final Stall stall;

    Notifications(Mapping memory, Origins origins, Atomics atomics, Stall stall) {
        this.memory = memory;
        this.origins = origins;
        this.atomics = atomics;
        this.stall = stall;
    }

    /** The add is a full fence, which publishes the bytes just put and comes before the look for sleepers. */
    void add(long counterOffset, long bytesPut) {
        atomics.incrementAfter(counterOffset, bytesPut);
        origins.wakeSleepers();
    }

    long await(long counterOffset, long count, @Nullable Peer notifier, long timeoutNanos) {
        stall.begin(timeoutNanos, true);
        try {
            while (true) {
                // Before the counter, so that a notifier's last word is heard before its loss.
                boolean lost = notifier != null && !notifier.isAlive();
                long counter = memory.getLongVolatile(WindowLayout.DATA + counterOffset);
                if (counter < count && lost) {
                    Engine.requireAlive(requireNonNull(notifier));
                }
                if (counter >= count || !stall.pause()) {
                    return counter;
                }
            }
        } finally {
            stall.end();
        }
    }
}
