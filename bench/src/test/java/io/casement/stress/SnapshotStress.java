package io.casement.stress;

import java.lang.foreign.MemorySegment;
import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.Expect;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.JJJ_Result;

@JCStressTest
@Outcome(
        id = {"0, 0, 0", "1, 1, 1", "2, 2, 2"},
        expect = Expect.ACCEPTABLE,
        desc = "All of one write, with its version")
@Outcome(expect = Expect.FORBIDDEN, desc = "A mixture of writes")
@State
public class SnapshotStress {
    private static final MemorySegment ONES = MemorySegment.ofArray(new long[] {1, 1, 1, 1, 1, 1});
    private static final MemorySegment TWOS = MemorySegment.ofArray(new long[] {2, 2, 2, 2, 2, 2});

    private final long cell = Cells.take();
    private final long[] copy = new long[6];

    @Actor
    public void writer() {
        Cells.FIRST.putVersioned(cell, ONES);
        Cells.FIRST.putVersioned(cell, TWOS);
    }

    @Actor
    public void reader(JJJ_Result result) {
        result.r1 = Cells.SECOND.getVersioned(cell, MemorySegment.ofArray(copy));
        result.r2 = copy[0];
        result.r3 = copy[5];
    }
}
