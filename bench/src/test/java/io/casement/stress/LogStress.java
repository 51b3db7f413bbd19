package io.casement.stress;

import io.casement.shm.log.LogLayout;
import io.casement.shm.log.LogReader;
import io.casement.shm.log.LogWriter;
import io.casement.shm.memory.Mapping;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.Expect;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.JJ_Result;

/** The publishing store of a topic's log, and the check of a lossy reader against a writer that comes round again. */
@JCStressTest
@Outcome(
        id = {"0, 0", "1, 1", "-1, -1"},
        expect = Expect.ACCEPTABLE,
        desc = "Nothing, all of it, or known to be overtaken")
@Outcome(expect = Expect.FORBIDDEN, desc = "Part of a record, or part of the one that replaced it")
@State
public class LogStress {
    private static final long CAPACITY = LogLayout.MIN_CAPACITY;

    /** Used in turn, since there are too many states for each to have a mapping. Each goes on with later segments. */
    private static final List<Mapping> LOGS = Stream.generate(() -> Mapping.anonymous(LogLayout.fileLength(CAPACITY)))
            .limit(1 << 14)
            .toList();

    private static final AtomicLong TAKEN = new AtomicLong();

    private final long turn = TAKEN.getAndIncrement();
    private final Mapping memory = LOGS.get((int) (turn % LOGS.size()));
    private final long segment = 2L * LogLayout.SEGMENTS * (1 + turn / LOGS.size());
    private final LogWriter writer = new LogWriter(memory, CAPACITY, segment, 0);
    private final LogWriter nextLap = new LogWriter(memory, CAPACITY, segment + LogLayout.SEGMENTS, 0);
    private final LogReader reader = new LogReader(memory, CAPACITY);

    @Actor
    public void write() {
        publish(writer, 1);
        memory.getAndSetLong(LogLayout.OLDEST, segment + 1);
        publish(nextLap, 2);
    }

    @Actor
    public void read(JJ_Result result) {
        reader.moveTo(segment);
        if (reader.peek() == LogLayout.MESSAGE) {
            result.r1 = reader.payload().getLong(0);
            result.r2 = reader.payload().getLong(56);
        }
        if (reader.isOvertaken()) {
            result.r1 = -1;
            result.r2 = -1;
        }
    }

    private static void publish(LogWriter to, long value) {
        to.tryClaim(64);
        to.payload().putLong(0, value);
        to.payload().putLong(56, value);
        to.commit(LogLayout.MESSAGE, 0, 0, 64);
    }
}
