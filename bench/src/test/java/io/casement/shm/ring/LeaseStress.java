package io.casement.shm.ring;

import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.Arbiter;
import org.openjdk.jcstress.annotations.Expect;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.II_Result;

/**
 * A writer renews its lease while the background thread shrinks the ring. The results are the end of the lease and the
 * start of the hole, in KiB. The test is in this package because neither call is public.
 */
@JCStressTest
@Outcome(id = "132, 132", expect = Expect.ACCEPTABLE, desc = "The lease came first, and its pages were spared")
@Outcome(
        id = {"36, 68", "36, 132"},
        expect = Expect.ACCEPTABLE,
        desc = "The writer saw that the pages were going")
@Outcome(expect = Expect.FORBIDDEN, desc = "A lease of pages that were freed")
@State
public class LeaseStress {
    private static final int KIB = 1024;

    private final Holes backing = new Holes();
    private final ElasticPages pages = new ElasticPages(RingSize.ELASTIC, backing, _ -> {}, () -> 0);

    public LeaseStress() {
        pages.tryGrowNow(RingSize.NOMINAL);
        pages.lease(0, 0);
    }

    @Actor
    public void lease(II_Result result) {
        result.r1 = pages.lease(0, 64 * KIB) / KIB;
    }

    @Actor
    public void shrink() {
        pages.shrink(0);
    }

    @Arbiter
    public void findHole(II_Result result) {
        result.r2 = backing.hole / KIB;
    }

    private static final class Holes implements ElasticPages.Backing {
        private int hole;

        @Override
        public boolean tryAllocate(int offset, int length) {
            return true;
        }

        @Override
        public void free(int offset, int length) {
            hole = offset;
        }

        @Override
        public long spareBytes() {
            return 0;
        }
    }
}
