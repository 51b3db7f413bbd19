import io.casement.Group;
import io.casement.Reduction;
import io.casement.window.GroupWindow;
import io.casement.window.Window;
import io.casement.window.WindowLock;

/**
 * A table of counts, spread over every rank's window. All ranks add to the same keys at once, with atomics alone: a key
 * claims its slot by compare-and-exchange. Run it with {@code casement run -n 4}. An argument changes the number of
 * keys.
 */
public class HashTable {

    private static final long EMPTY = 0;
    /** A key, then its count. */
    private static final long SLOT_BYTES = 2 * Long.BYTES;

    private final GroupWindow window;
    private final int ranks;

    HashTable(GroupWindow window, int ranks) {
        this.window = window;
        this.ranks = ranks;
    }

    public static void main(String[] args) {
        long keys = args.length > 0 ? Long.parseLong(args[0]) : 20_000;
        try (Group world = Group.world();
                GroupWindow window = GroupWindow.create(world, 2 * keys * SLOT_BYTES)) {
            HashTable table = new HashTable(window, world.size());
            try (WindowLock epoch = window.lockAll()) {
                for (long key = 1; key <= keys; key++) {
                    table.add(key, key + world.rank());
                }
                window.flushAll();
                world.barrier();

                long sumOfRanks = (long) world.size() * (world.size() - 1) / 2;
                for (long key = 1; key <= keys; key++) {
                    if (table.count(key) != key * world.size() + sumOfRanks || table.count(-key) != 0) {
                        throw new IllegalStateException("The count of " + key + " is wrong");
                    }
                }
            }
            System.out.println("Rank " + world.rank() + " found all " + keys + " counts correct");
        }
    }

    void add(long key, long amount) {
        Window home = homeOf(key);
        for (long slot = firstSlot(key, home); ; slot = (slot + SLOT_BYTES) % home.size()) {
            long holder = home.compareAndExchangeLong(slot, EMPTY, key);
            if (holder == EMPTY || holder == key) {
                home.getAndAddLong(slot + Long.BYTES, amount);
                return;
            }
        }
    }

    long count(long key) {
        Window home = homeOf(key);
        for (long slot = firstSlot(key, home); ; slot = (slot + SLOT_BYTES) % home.size()) {
            long holder = home.getAndAccumulateLong(slot, 0, Reduction.NO_OP);
            if (holder == EMPTY || holder == key) {
                return holder == key ? home.getAndAccumulateLong(slot + Long.BYTES, 0, Reduction.NO_OP) : 0;
            }
        }
    }

    private Window homeOf(long key) {
        return window.at((int) (hash(key) % ranks));
    }

    private long firstSlot(long key, Window home) {
        return hash(key) / ranks * SLOT_BYTES % home.size();
    }

    private static long hash(long key) {
        return key * 0x9E3779B97F4A7C15L >>> Integer.SIZE;
    }
}
