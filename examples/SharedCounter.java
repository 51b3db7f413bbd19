import io.casement.Endpoint;
import io.casement.Peer;
import io.casement.window.Window;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.List;

/**
 * Two processes add to one counter in shared memory. Start it twice, in either order: once with the argument {@code
 * owner}, once with {@code guest}.
 */
public class SharedCounter {
    private static final Duration PATIENCE = Duration.ofMinutes(1);
    private static final long HERE = 1;
    private static final int ADDS = 1_000_000;

    public static void main(String[] args) {
        if (args.length != 1 || !List.of("owner", "guest").contains(args[0])) {
            System.err.println("Usage: SharedCounter owner|guest");
            System.exit(2);
        }
        boolean isOwner = args[0].equals("owner");
        try (Endpoint me = Endpoint.open("shared-counter", args[0])) {
            Peer other = me.connect(isOwner ? "guest" : "owner", PATIENCE);
            try (Window counter =
                    isOwner ? Window.create(me, "counter", Long.BYTES) : Window.attach(other, "counter", PATIENCE)) {
                meet(other);
                for (int i = 0; i < ADDS; i++) {
                    counter.getAndAddLong(0, 1);
                }
                meet(other);

                long total = counter.getAndAddLong(0, 0);
                if (total != 2 * ADDS) {
                    throw new IllegalStateException("Lost an update: the counter is " + total);
                }
                System.out.println("Each added " + ADDS + ", and the counter is " + total);
            }
        }
    }

    private static void meet(Peer other) {
        other.send(HERE, MemorySegment.NULL);
        other.receive(HERE, MemorySegment.NULL);
    }
}
