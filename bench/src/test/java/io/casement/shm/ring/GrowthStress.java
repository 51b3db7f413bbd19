package io.casement.shm.ring;

import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.Expect;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.II_Result;

/**
 * A writer renews its lease while another thread grows the ring. The results are the end of the lease and the end of
 * the pages that the writer then finds, in KiB.
 */
@JCStressTest
@Outcome(
        id = {"36, 36", "36, 64", "64, 64"},
        expect = Expect.ACCEPTABLE,
        desc = "The lease has pages behind it")
@Outcome(expect = Expect.FORBIDDEN, desc = "A lease of pages that are not there yet")
@State
public class GrowthStress {
    private static final int KIB = 1024;

    private final Allocations backing = new Allocations();
    private final ElasticPages pages = new ElasticPages(RingSize.ELASTIC, backing, _ -> {}, () -> 0);

    @Actor
    public void lease(II_Result result) {
        result.r1 = pages.lease(0, 0) / KIB;
        result.r2 = backing.allocatedTo / KIB;
    }

    @Actor
    public void grow() {
        pages.tryGrowNow(64 * KIB);
    }

    private static final class Allocations implements ElasticPages.Backing {
        private int allocatedTo = RingSize.ELASTIC.minimum();

        @Override
        public boolean tryAllocate(int offset, int length) {
            allocatedTo = offset + length;
            return true;
        }

        @Override
        public void free(int offset, int length) {
            throw new AssertionError("Nothing shrinks this ring");
        }

        @Override
        public long spareBytes() {
            return 0;
        }
    }
}
