import static java.lang.foreign.ValueLayout.JAVA_DOUBLE;

import io.casement.Group;
import io.casement.window.GroupWindow;
import io.casement.window.Shape;
import java.lang.foreign.MemorySegment;
import java.util.stream.IntStream;

/**
 * Heat spreading over a grid. Each rank has a band of columns, and at each step puts its edge columns into its
 * neighbours' halos. Every rank then checks its band against a serial run. Run it with {@code casement run -n 4}.
 */
public class Stencil {
    private static final int ROWS = 64;
    private static final int COLUMNS_PER_RANK = 16;
    private static final int STEPS = 200;

    public static void main(String[] args) {
        // A band has a halo column on each side. At the edges of the grid the halo stays cold.
        int width = COLUMNS_PER_RANK + 2;
        try (Group world = Group.world();
                GroupWindow window = GroupWindow.create(world, (long) ROWS * width * Double.BYTES)) {
            int left = world.rank() - 1;
            int right = world.rank() + 1;
            int[] neighbours = IntStream.of(left, right)
                    .filter(rank -> rank >= 0 && rank < world.size())
                    .toArray();
            Shape column = Shape.strided(ROWS, Double.BYTES, (long) width * Double.BYTES);
            Shape firstColumn = column.withOffset(Double.BYTES);
            Shape lastColumn = column.withOffset((long) COLUMNS_PER_RANK * Double.BYTES);
            MemorySegment band = window.segment();
            heat(band, width, world.rank() * COLUMNS_PER_RANK);

            for (int step = 0; step < STEPS; step++) {
                window.post(neighbours);
                window.start(neighbours);
                if (left >= 0) {
                    window.at(left).put((width - 1L) * Double.BYTES, column, band, firstColumn);
                }
                if (right < world.size()) {
                    window.at(right).put(0, column, band, lastColumn);
                }
                window.complete();
                window.await();
                relax(band, width);
            }

            check(band, width, world);
            System.out.println("Rank " + world.rank() + " matches the serial run after " + STEPS + " steps");
        }
    }

    private static void heat(MemorySegment grid, int width, int firstColumn) {
        for (int row = 1; row < ROWS - 1; row++) {
            for (int column = 1; column < width - 1; column++) {
                grid.setAtIndex(JAVA_DOUBLE, row * width + column, (row * 31 + (firstColumn + column) * 17) % 100);
            }
        }
    }

    private static void relax(MemorySegment grid, int width) {
        double[] old = grid.toArray(JAVA_DOUBLE);
        for (int row = 1; row < ROWS - 1; row++) {
            for (int at = row * width + 1; at < (row + 1) * width - 1; at++) {
                grid.setAtIndex(JAVA_DOUBLE, at, (old[at - 1] + old[at + 1] + old[at - width] + old[at + width]) / 4);
            }
        }
    }

    private static void check(MemorySegment band, int width, Group world) {
        int fullWidth = world.size() * COLUMNS_PER_RANK + 2;
        double[] serial = new double[ROWS * fullWidth];
        heat(MemorySegment.ofArray(serial), fullWidth, 0);
        for (int step = 0; step < STEPS; step++) {
            relax(MemorySegment.ofArray(serial), fullWidth);
        }
        for (int row = 0; row < ROWS; row++) {
            for (int column = 1; column < width - 1; column++) {
                double expected = serial[row * fullWidth + world.rank() * COLUMNS_PER_RANK + column];
                if (band.getAtIndex(JAVA_DOUBLE, row * width + column) != expected) {
                    throw new IllegalStateException("Row " + row + ", column " + column + " differs");
                }
            }
        }
    }
}
