import static java.lang.foreign.ValueLayout.JAVA_LONG;

import io.casement.Group;
import io.casement.Peer;
import io.casement.window.Window;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.time.Duration;

/**
 * Rank 0 keeps rewriting the top of a book, and never waits. The other ranks read it, and check that every snapshot
 * comes from one write. Run it with {@code casement run -n 3}.
 */
public class OrderBook {
    private static final int LEVELS = 5;
    private static final long UPDATES = 2_000_000;
    private static final Duration PATIENCE = Duration.ofMinutes(1);

    public static void main(String[] args) {
        try (Group world = Group.world();
                Arena arena = Arena.ofConfined()) {
            // For each level: bid, bid size, ask, ask size.
            MemorySegment top = arena.allocate(JAVA_LONG, 4 * LEVELS);
            try (Window book = world.rank() == 0
                    ? Window.create(world.endpoint(), "book", Window.VERSION_BYTES + top.byteSize())
                    : Window.attachReadOnly(world.peer(0), "book", PATIENCE)) {
                world.barrier();
                System.out.println(world.rank() == 0 ? write(book, top) : read(book, top, world.peer(0)));
            }
        }
    }

    private static String write(Window book, MemorySegment top) {
        for (long version = 1; version <= UPDATES; version++) {
            for (int field = 0; field < 4 * LEVELS; field++) {
                top.setAtIndex(JAVA_LONG, field, quote(version, field));
            }
            book.putVersioned(0, top);
        }
        return "Wrote " + UPDATES + " updates";
    }

    private static String read(Window book, MemorySegment top, Peer writer) {
        long snapshots = 0;
        for (long last = 0; last < UPDATES; snapshots++) {
            boolean writerHadGone = !writer.isAlive();
            long version = book.getVersioned(0, top);
            if (version < last || (writerHadGone && version < UPDATES)) {
                throw new IllegalStateException("The book went back to, or stopped at, version " + version);
            }
            for (int field = 0; version > 0 && field < 4 * LEVELS; field++) {
                if (top.getAtIndex(JAVA_LONG, field) != quote(version, field)) {
                    throw new IllegalStateException("Version " + version + " is torn");
                }
            }
            last = version;
        }
        return "Every snapshot was consistent, of " + snapshots;
    }

    /** What the writer puts in a field, which depends on the version so that a reader can tell a mixture. */
    private static long quote(long version, int field) {
        long middle = 10_000 + version % 100;
        int depth = 1 + field / 4;
        return switch (field % 4) {
            case 0 -> middle - depth;
            case 2 -> middle + depth;
            default -> version * depth;
        };
    }
}
