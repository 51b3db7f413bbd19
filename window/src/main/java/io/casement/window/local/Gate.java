package io.casement.window.local;

import io.casement.WaitInterruptedException;
import io.casement.WaitTimeoutException;
import io.casement.shm.memory.Mapping;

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
    private final LocalWindow window;
    private final Mapping memory;
    private final Origins origins;
    private final Stall stall;
    private final long flag;
    private final long raised;
    private int entries;

    Gate(LocalWindow window, Mapping memory, Origins origins, Stall stall) {
        this.window = window;
        this.memory = memory;
        this.origins = origins;
        this.stall = stall;
        flag = origins.own(WindowLayout.FLAG);
        raised = -origins.id;
    }

    void enterSingle() {
        memory.getAndSetLong(flag, raised);
        long holder = memory.getLongVolatile(WindowLayout.GATE);
        if (holder != 0) {
            waitOut(holder);
        }
    }

    void leaveSingle() {
        memory.putLongRelease(flag, 0);
    }

    /**
     * An operation that has already changed some bytes goes on through an interrupt, and owns up to them on a timeout.
     */
    void enterBulk(long bytesDone) {
        boolean interrupted = false;
        try {
            while (true) {
                try {
                    take();
                    return;
                } catch (WaitInterruptedException e) {
                    if (bytesDone == 0) {
                        throw e;
                    }
                    interrupted |= Thread.interrupted();
                }
            }
        } catch (WaitTimeoutException e) {
            throw new WaitTimeoutException(e.getMessage() + ". The first " + bytesDone + " bytes had been applied");
        } finally {
            if (interrupted) {
                Thread.currentThread().interrupt();
            }
        }
    }

    private void take() {
        long mine = (long) origins.id << Integer.SIZE | Integer.toUnsignedLong(++entries);
        stall.begin(window.timeoutNanos(), false);
        for (long holder; (holder = memory.compareAndExchangeLong(WindowLayout.GATE, 0, mine)) != 0; ) {
            awaitRelease(holder);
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

    private void waitOut(long holder) {
        memory.putLongRelease(flag, holder);
        stall.begin(window.timeoutNanos(), false);
        try {
            awaitRelease(holder);
        } catch (RuntimeException gaveUp) {
            leaveSingle();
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
        if (!stall.pause()) {
            throw window.stalledBy(origins.nameOf(blocker), "an atomic or an accumulate");
        }
    }
}
