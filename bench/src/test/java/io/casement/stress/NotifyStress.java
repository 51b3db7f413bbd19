package io.casement.stress;

import java.lang.foreign.MemorySegment;
import java.time.Duration;
import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.Expect;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.JJ_Result;

@JCStressTest
@Outcome(
        id = {"0, 0", "0, 7", "1, 7"},
        expect = Expect.ACCEPTABLE,
        desc = "Not yet counted, or whole")
@Outcome(expect = Expect.FORBIDDEN, desc = "Counted before its data")
@State
public class NotifyStress {
    private static final MemorySegment SEVEN = MemorySegment.ofArray(new long[] {7});

    private final long cell = Cells.take();

    @Actor
    public void notifier() {
        Cells.FIRST.putAndNotify(cell + 8, SEVEN, cell);
    }

    @Actor
    public void target(JJ_Result result) {
        result.r1 = Cells.SECOND.awaitNotifications(cell, 0, Duration.ZERO);
        result.r2 = Cells.SECOND.getLong(cell + 8);
    }
}
