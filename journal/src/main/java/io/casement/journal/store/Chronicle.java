package io.casement.journal.store;

import java.nio.file.Path;
import net.openhft.chronicle.queue.RollCycles;
import net.openhft.chronicle.queue.impl.single.SingleChronicleQueueBuilder;

/** How Chronicle Queue is set up here. */
public final class Chronicle {
    /** Five minutes to a file: short enough for retention, and with room for 3.5 million records a second. */
    static final RollCycles CYCLES = RollCycles.FIVE_MINUTELY;

    private Chronicle() {}

    public static SingleChronicleQueueBuilder builder(Path directory) {
        return SingleChronicleQueueBuilder.binary(directory).rollCycle(CYCLES);
    }
}
