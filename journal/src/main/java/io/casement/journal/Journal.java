package io.casement.journal;

import static java.util.Objects.requireNonNull;

import io.casement.Delivery;
import io.casement.Endpoint;
import io.casement.Position;
import io.casement.Subscriber;
import io.casement.journal.store.CatchUp;
import io.casement.journal.store.Flags;
import io.casement.topic.Topics;
import java.nio.file.Path;

/** Subscribing to a topic from a point that only its journal still has. */
public final class Journal {
    private Journal() {}

    /**
     * Gives a subscriber of the journal's topic that reads the journal to its end, and then passes to the live topic,
     * with no gap and no duplicate. The topic need not exist yet. It holds no publisher back until it is live, and
     * {@code delivery} applies from then. Messages that neither the journal nor the log has are told as a gap.
     *
     * @throws PositionNotFoundException if neither has ever had {@code from}
     * @throws IllegalStateException if the JVM lacks Chronicle's flags
     * @throws java.io.UncheckedIOException if the folder is not a journal, or is from a later release
     */
    public static Subscriber subscribe(Endpoint endpoint, Path directory, Position from, Delivery delivery) {
        Flags.require();
        return CatchUp.open(Topics.of(endpoint), directory, from, requireNonNull(delivery));
    }
}
