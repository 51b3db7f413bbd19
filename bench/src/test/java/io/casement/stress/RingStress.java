package io.casement.stress;

import io.casement.shm.memory.Mapping;
import io.casement.shm.ring.Frame;
import io.casement.shm.ring.HeaderRingLayout;
import io.casement.shm.ring.HeaderRingReader;
import io.casement.shm.ring.HeaderRingWriter;
import io.casement.shm.wait.Doorbell;
import java.util.concurrent.atomic.AtomicLong;
import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.Arbiter;
import org.openjdk.jcstress.annotations.Expect;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.JJJ_Result;
import org.openjdk.jcstress.infra.results.JJ_Result;

/** The publishing store of the header ring, and the handshake of the doorbell. */
public final class RingStress {
    private static final int CAPACITY = HeaderRingLayout.MIN_CAPACITY;
    private static final int BYTES = HeaderRingLayout.bytes(CAPACITY);
    private static final int COUNT = 1 << 16;
    private static final Mapping MEMORY = Mapping.anonymous((long) COUNT * BYTES);
    private static final AtomicLong TAKEN = new AtomicLong();

    private RingStress() {}

    private static long take() {
        long offset = TAKEN.getAndIncrement() % COUNT * BYTES;
        MEMORY.segment(offset, BYTES, true).fill((byte) 0);
        return offset;
    }

    @JCStressTest
    @Outcome(
            id = {"0, 0, 0", "1, 2, 3"},
            expect = Expect.ACCEPTABLE,
            desc = "Nothing, or all of it")
    @Outcome(expect = Expect.FORBIDDEN, desc = "Part of a record, or what an aborted claim left")
    @State
    public static class Publish {
        private final long base = take();
        private final HeaderRingWriter writer = new HeaderRingWriter(MEMORY, base, CAPACITY);
        private final HeaderRingReader reader = new HeaderRingReader(MEMORY, base, CAPACITY, () -> {});

        @Actor
        public void write() {
            writer.tryClaim(128);
            writer.payload().setMemory(0, 128, (byte) -1);
            writer.abort();
            writer.tryClaim(64);
            writer.payload().putLong(0, 2);
            writer.payload().putLong(56, 3);
            writer.commit(1, 1, 64);
        }

        @Actor
        public void read(JJJ_Result result) {
            for (Frame frame = reader.peek(); frame != null; frame = reader.peek()) {
                result.r1 += frame.word();
                result.r2 += frame.payload().getLong(0);
                result.r3 += frame.payload().getLong(56);
                reader.consume();
            }
        }
    }

    @JCStressTest
    @Outcome(
            id = {"1, 0", "1, 1", "0, 0"},
            expect = Expect.ACCEPTABLE,
            desc = "The bit was seen, or the sleep was ended")
    @Outcome(id = "0, 1", expect = Expect.FORBIDDEN, desc = "Asleep, with the bell rung")
    @State
    public static class WakeUp {
        private final long base = take();
        private final Doorbell doorbell = new Doorbell(MEMORY, base, base + 8);

        @Actor
        public void ring() {
            doorbell.ring(1);
        }

        @Actor
        public void fallAsleep(JJ_Result result) {
            doorbell.announceSleep();
            result.r1 = doorbell.take();
        }

        @Arbiter
        public void stillAsleep(JJ_Result result) {
            result.r2 = MEMORY.getInt(base + 8);
        }
    }
}
