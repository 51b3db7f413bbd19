package io.casement.window.local;

import io.casement.WaitTimeoutException;
import io.casement.shm.memory.Mapping;
import io.casement.window.LockMode;
import io.casement.window.WindowLock;
import java.lang.invoke.VarHandle;
import java.util.concurrent.TimeUnit;

/**
 * A fair reader-writer lock that the dead cannot jam. An origin draws a ticket, writes it in its own slot, and waits
 * for each slot that shows an earlier ticket in conflict with it. No one serves the next ticket, so one that is never
 * used harms nobody, and all that a dead origin leaves is its slot, which its waiters clear.
 */
public final class TicketLock implements WindowLock {
    private static final long EXCLUSIVE = 1;

    private final Rules rules;
    private final Mapping memory;
    private final Origins origins;
    private final Stall stall;
    private final long state;
    private boolean held;
    private boolean exclusive;
    private boolean holderDied;
    private int blocker;

    TicketLock(Rules rules, Mapping memory, Origins origins, Stall stall) {
        this.rules = rules;
        this.memory = memory;
        this.origins = origins;
        this.stall = stall;
        state = origins.own(WindowLayout.LOCK);
    }

    @Override
    public boolean holderDied() {
        requireHeld();
        return holderDied;
    }

    @Override
    public void close() {
        requireHeld();
        held = false;
        rules.onLockChanged(false);
        if (exclusive) {
            memory.putLongRelease(WindowLayout.UNFINISHED, 0);
        }
        leave();
        rules.requireCurrent();
    }

    TicketLock acquire(LockMode mode, long timeoutNanos) {
        if (!tryAcquire(mode, timeoutNanos)) {
            throw new WaitTimeoutException("Could not lock the " + rules + " within "
                    + TimeUnit.NANOSECONDS.toMillis(Math.max(timeoutNanos, 0)) + " ms: it is held by "
                    + origins.nameOf(blocker) + ", which is alive");
        }
        return this;
    }

    boolean tryAcquire(LockMode mode, long timeoutNanos) {
        rules.requireLockable(mode);
        if (held) {
            throw new IllegalStateException("The " + rules + " is already locked here, and locks do not nest");
        }
        exclusive = mode == LockMode.EXCLUSIVE;
        // The draw is a full fence, so whoever draws later sees at least that this origin is drawing.
        memory.putLongRelease(state, -((long) origins.id << 1 | (exclusive ? EXCLUSIVE : 0)));
        long ticket = (memory.getAndAddLong(WindowLayout.NEXT_TICKET, 1) + 1) << 1 | (exclusive ? EXCLUSIVE : 0);
        memory.putLongRelease(state, ticket);
        if (!isFirst(ticket) && !awaitTurn(ticket, timeoutNanos)) {
            return false;
        }
        holderDied = memory.getLongVolatile(WindowLayout.UNFINISHED) != 0;
        if (exclusive) {
            memory.putLong(WindowLayout.UNFINISHED, 1);
            // Before any write that the lock guards.
            VarHandle.storeStoreFence();
        }
        rules.requireOpen();
        held = true;
        rules.onLockChanged(true);
        return true;
    }

    private boolean isFirst(long ticket) {
        for (int other = origins.count() - 1; other >= 0; other--) {
            if (blocks(stateOf(other), ticket)) {
                return false;
            }
        }
        return true;
    }

    private boolean awaitTurn(long ticket, long timeoutNanos) {
        boolean first = false;
        stall.begin(timeoutNanos, true);
        try {
            // Whoever drew while this origin was drawing may be asleep, waiting to see its ticket.
            VarHandle.fullFence();
            origins.wakeSleepers();
            for (int other = origins.count() - 1; other >= 0; other--) {
                if (!awaitSlot(other, ticket)) {
                    blocker = earliestBlocker(ticket, other);
                    return false;
                }
            }
            first = true;
            return true;
        } finally {
            stall.end();
            if (!first) {
                leave();
            }
        }
    }

    private boolean awaitSlot(int other, long ticket) {
        for (long seen = stateOf(other); blocks(seen, ticket); seen = stateOf(other)) {
            if (stall.isCheckDue() && !origins.isOccupied(other)) {
                memory.compareAndExchangeLong(WindowLayout.field(other, WindowLayout.LOCK), seen, 0);
            } else {
                stall.foundAlive();
                if (!stall.pause()) {
                    return false;
                }
            }
        }
        return true;
    }

    /** The live origin with the earliest ticket, which is a holder and not just another waiter. */
    private int earliestBlocker(long ticket, int fallback) {
        int earliest = fallback;
        long lowest = ticket;
        for (int other = origins.count() - 1; other >= 0; other--) {
            long seen = stateOf(other);
            if (seen > 0 && seen < lowest && origins.isOccupied(other)) {
                earliest = other;
                lowest = seen;
            }
        }
        return earliest;
    }

    private void leave() {
        // A full fence, which completes the holder's operations and comes before the look for sleepers.
        memory.getAndSetLong(state, 0);
        origins.wakeSleepers();
    }

    private long stateOf(int slot) {
        return memory.getLongVolatile(WindowLayout.field(slot, WindowLayout.LOCK));
    }

    private static boolean blocks(long other, long ticket) {
        // An origin that is drawing is negative, and so earlier than any ticket. Negating keeps its mode's bit.
        return other != 0 && other < ticket && ((other | ticket) & EXCLUSIVE) != 0;
    }

    private void requireHeld() {
        rules.requireOpen();
        if (!held) {
            throw new IllegalStateException("The lock of the " + rules + " is not held: it has been unlocked");
        }
    }
}
