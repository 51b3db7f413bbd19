package io.casement;

import io.casement.shm.os.Diagnostics;
import java.lang.System.Logger.Level;
import java.util.concurrent.atomic.AtomicBoolean;

/** A lambda cannot hear of a gap, and nothing may be dropped in silence. One warning is enough for each class. */
final class UnheardGaps {
    private static final ClassValue<AtomicBoolean> WARNED = new ClassValue<>() {
        @Override
        protected AtomicBoolean computeValue(Class<?> handler) {
            return new AtomicBoolean();
        }
    };

    private UnheardGaps() {}

    static void warnOnce(Class<?> handler, Gap gap) {
        if (!WARNED.get(handler).getAndSet(true)) {
            Diagnostics.logger()
                    .log(
                            Level.WARNING,
                            handler.getName() + " missed the messages from " + gap.from() + " to " + gap.to()
                                    + ". Later gaps are not logged. Implement TopicHandler.onGap to hear of each");
        }
    }
}
