package io.casement.tools.soak;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.file.Path;
import java.util.SplittableRandom;

/** What the parts of one life of a worker share. */
final class Self {
    static final int MAX_BYTES = 2 << 20;

    private static final int STEPS_BEFORE_PLANT = 200;

    final Plan plan;
    final Ledger ledger;
    final int slot;
    final int life;
    final SplittableRandom random;

    private final byte[] heapNoise = new byte[MAX_BYTES];
    private final MemorySegment noise;
    private long steps;

    Self(Plan plan, int slot, int birth) throws IOException {
        this.plan = plan;
        this.slot = slot;
        ledger = new Ledger(Path.of(plan.ledger()));
        life = slot == Plan.SURVIVOR ? 0 : 1 + birth % (Ledger.LIVES - 1);
        random = new SplittableRandom(31 * plan.seed() + birth);
        random.nextBytes(heapNoise);
        noise = Arena.global().allocateFrom(JAVA_BYTE, heapNoise);
    }

    boolean oneIn(int chances) {
        return random.nextInt(chances) == 0;
    }

    /** Of any length up to a limit, with each power of two as likely as the next. On the Java heap or off it. */
    MemorySegment payload(int maxLength) {
        int length = random.nextInt(
                Math.max(maxLength >> random.nextInt(Integer.SIZE - Integer.numberOfLeadingZeros(maxLength)), 1) + 1);
        return (oneIn(4) ? MemorySegment.ofArray(heapNoise) : noise)
                .asSlice(random.nextInt(MAX_BYTES - length + 1), length);
    }

    void count(Ledger.Figure figure, long amount) {
        ledger.setFigure(slot, figure, ledger.figure(slot, figure) + amount);
    }

    void step() {
        steps++;
        count(Ledger.Figure.STEPS, 1);
    }

    /** Whether this is the worker to make this mistake, and has done enough first. */
    boolean plants(Fault.Kind kind) {
        return plan.plant() == kind && slot == Plan.SURVIVOR && steps > STEPS_BEFORE_PLANT;
    }
}
