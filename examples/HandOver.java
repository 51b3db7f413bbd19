import static java.lang.foreign.ValueLayout.JAVA_LONG;

import io.casement.Group;
import io.casement.SharedBuffer;
import java.lang.foreign.MemorySegment;

/** Rank 0 fills 32 MiB and gives it to rank 1, with no copy. Run it with {@code casement run -n 2}. */
public class HandOver {
    private static final long FRAME = 1;
    private static final long WORDS = 4 << 20;

    public static void main(String[] args) {
        try (Group world = Group.world()) {
            if (world.rank() == 0) {
                SharedBuffer frame = world.endpoint().allocate(WORDS * Long.BYTES);
                MemorySegment words = frame.segment();
                for (long i = 0; i < WORDS; i++) {
                    words.setAtIndex(JAVA_LONG, i, i);
                }
                // Returns at once. The frame is rank 1's from here on, even if this process has gone by then.
                world.peer(1).handOver(FRAME, frame);
            } else if (world.rank() == 1) {
                try (SharedBuffer frame = world.peer(0).reserve(FRAME).keep()) {
                    MemorySegment words = frame.segment();
                    for (long i = 0; i < WORDS; i++) {
                        if (words.getAtIndex(JAVA_LONG, i) != i) {
                            throw new IllegalStateException("Word " + i + " is wrong");
                        }
                    }
                    System.out.println("Received " + frame.length() + " bytes, all correct");
                }
            }
        }
    }
}
