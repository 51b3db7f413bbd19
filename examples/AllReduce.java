import static java.lang.foreign.ValueLayout.JAVA_DOUBLE;

import io.casement.Group;
import io.casement.Reduction;
import java.lang.foreign.MemorySegment;

/** Each rank integrates a share of 4 / (1 + x²), and together they find π. Run it with {@code casement run -n 4}. */
public class AllReduce {
    private static final int STRIPS = 10_000_000;

    public static void main(String[] args) {
        try (Group world = Group.world()) {
            double[] area = {0};
            for (int strip = world.rank(); strip < STRIPS; strip += world.size()) {
                double x = (strip + 0.5) / STRIPS;
                area[0] += 4 / (1 + x * x) / STRIPS;
            }

            MemorySegment sum = MemorySegment.ofArray(area);
            world.allReduce(sum, sum, JAVA_DOUBLE, Reduction.SUM);

            if (Math.abs(area[0] - Math.PI) > 1e-9) {
                throw new IllegalStateException("The sum is " + area[0]);
            }
            System.out.println("Rank " + world.rank() + " of " + world.size() + ": pi is " + (float) area[0]);
        }
    }
}
