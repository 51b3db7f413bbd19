package io.casement.window.local;

import io.casement.WaitInterruptedException;
import io.casement.shm.memory.Mapping;
import io.casement.shm.memory.Word;
import io.casement.window.base.InterruptGrace;
import io.casement.window.base.Rules;

/**
 * Keeps bulk accumulates, which are plain loops, atomic with each other and with single CPU atomics.
 *
 * <pre>
 * single: raise own flag; fence; read the gate    bulk: take the gate (a fence); read every flag
 * </pre>
 *
 * So one always sees the other. A single that finds the gate taken writes that gate value in its flag. That one holder
 * passes over it and every later one waits for it, so singles wait for one chunk at most and cannot be starved.
 */
final class Gate {
    private static final int GIVE_WAY_SPINS = 64;

    private final Rules rules;
    private final Mapping memory;
    private final Origins origins;
    private final Stall stall;
    private final InterruptGrace grace = new InterruptGrace();
    private final Word flag;
    private final long raised;
    private int entries;
    private long bytesDone;

    Gate(Rules rules, Mapping memory, Origins origins, Stall stall) {
        this.rules = rules;
        this.memory = memory;
        this.origins = origins;
        this.stall = stall;
        flag = new Word(memory, origins.own(WindowLayout.FLAG));
        raised = -origins.id;
    }

    /**
     * Gives the flag for {@link #leaveSingle}. {@code done} is how many bytes the operation has already changed, here
     * and in {@link #enterBulk}.
     */
    Word enterSingle(long done) {
        Word flag = this.flag;
        Mapping memory = this.memory;
        flag.getAndSet(raised);
        long holder = memory.getLongVolatile(WindowLayout.GATE);
        if (holder != 0) {
            bytesDone = done;
            waitOut(holder);
        }
        return flag;
    }

    static void leaveSingle(Word flag) {
        flag.setRelease(0);
    }

    void enterBulk(long done) {
        bytesDone = done;
        long mine = (long) origins.id << Integer.SIZE | Integer.toUnsignedLong(++entries);
        giveWay();
        beginStall();
        for (long holder; (holder = memory.compareAndExchangeLong(WindowLayout.GATE, 0, mine)) != 0; ) {
            memory.putLongRelease(WindowLayout.GATE_WANTED, origins.id);
            awaitRelease(holder);
            stall.noteProgress();
        }
        try {
            for (int other = origins.count() - 1; other >= 0; other--) {
                awaitFlag(other, mine);
            }
        } catch (RuntimeException gaveUp) {
            leaveBulk();
            throw gaveUp;
        }
    }

    void leaveBulk() {
        memory.putLongRelease(WindowLayout.GATE, 0);
    }

    /** Lets an origin that has been waiting go first, if it is quick. Otherwise the last holder would always win. */
    private void giveWay() {
        long waiter = memory.getLongVolatile(WindowLayout.GATE_WANTED);
        if (waiter != 0) {
            for (int i = 0;
                    i < GIVE_WAY_SPINS && waiter != origins.id && memory.getLongVolatile(WindowLayout.GATE) == 0;
                    i++) {
                Thread.onSpinWait();
            }
            memory.compareAndExchangeLong(WindowLayout.GATE_WANTED, waiter, 0);
        }
    }

    private void beginStall() {
        stall.begin(rules.timeoutNanos(), false);
        grace.reset();
    }

    private void waitOut(long holder) {
        flag.setRelease(holder);
        beginStall();
        try {
            awaitRelease(holder);
        } catch (RuntimeException gaveUp) {
            leaveSingle(flag);
            throw gaveUp;
        }
    }

    private void awaitRelease(long holder) {
        long holderId = holder >>> Integer.SIZE;
        while (memory.getLongVolatile(WindowLayout.GATE) == holder) {
            if (stall.isCheckDue() && !origins.isAlive(holderId)) {
                memory.compareAndExchangeLong(WindowLayout.GATE, holder, 0);
            } else {
                pause(Origins.slotOf(holderId));
            }
        }
    }

    private void awaitFlag(int other, long mine) {
        long otherFlag = WindowLayout.field(other, WindowLayout.FLAG);
        for (long seen; (seen = memory.getLongVolatile(otherFlag)) != 0 && seen != mine; ) {
            if (stall.isCheckDue() && !origins.isOccupied(other)) {
                memory.compareAndExchangeLong(otherFlag, seen, 0);
            } else {
                pause(other);
            }
        }
    }

    private void pause(int blocker) {
        stall.foundAlive();
        try {
            if (!stall.pause()) {
                throw rules.stalledBy(origins.nameOf(blocker), "an atomic or an accumulate", bytesDone);
            }
        } catch (WaitInterruptedException e) {
            if (bytesDone == 0) {
                throw e;
            }
            // An operation that has begun goes on to its end, unless whoever is in the way seems to have stopped.
            if (grace.hasRunOut()) {
                throw new WaitInterruptedException(
                        e.getMessage() + ", with " + bytesDone + " bytes of the operation done");
            }
        }
    }
}
