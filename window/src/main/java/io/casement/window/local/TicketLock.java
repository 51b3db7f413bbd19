package io.casement.window.local;

import io.casement.monitor.EndpointMetric;
import io.casement.monitor.Incident;
import io.casement.shm.domain.SlotTable;
import io.casement.shm.memory.Mapping;
import io.casement.shm.memory.Word;
import io.casement.shm.wait.ThreadGuard;
import io.casement.spi.EndpointServices;
import io.casement.window.LockMode;
import io.casement.window.base.AbstractLock;
import io.casement.window.base.AccessChecks;
import java.lang.invoke.VarHandle;
import org.jspecify.annotations.Nullable;

/**
 * A fair reader-writer lock that survives the death of a holder or a waiter. An origin takes a ticket, publishes it in
 * its own slot, and waits for each slot that shows an earlier, conflicting ticket. There is no "now serving" counter,
 * so an abandoned ticket blocks nobody. A dead origin leaves only the ticket in its slot, which a waiter clears.
 */
public final class TicketLock extends AbstractLock {
    private static final long EXCLUSIVE = 1;

    private final EndpointServices services;
    private final Mapping memory;
    private final OriginTable origins;
    private final WaitStrategy waitStrategy;
    private final WaitStrategy.Condition hasPassedSlots = this::tryPassSlots;
    private final Word state;
    private final Word nextTicket;
    private final Word unfinishedMark;
    private long ticket;
    /** The ticket with which this origin last acquired the lock. */
    private long lastGrantedTicket;

    private boolean exclusive;
    private boolean holderDied;
    private int blockingSlot;

    /** The name of a dead origin whose ticket this origin has cleared since it last acquired the lock, or null. */
    private @Nullable String clearedOrigin;

    TicketLock(
            EndpointServices services,
            @Nullable ThreadGuard guard,
            AccessChecks checks,
            Mapping memory,
            OriginTable origins,
            WaitStrategy waitStrategy) {
        super(checks, guard);
        this.services = services;
        this.memory = memory;
        this.origins = origins;
        this.waitStrategy = waitStrategy;
        state = new Word(memory, origins.own(WindowLayout.LOCK));
        nextTicket = new Word(memory, WindowLayout.NEXT_TICKET);
        unfinishedMark = new Word(memory, WindowLayout.UNFINISHED);
    }

    @Override
    protected boolean previousHolderDied() {
        return holderDied;
    }

    @Override
    protected void unlock() {
        setHeld(false);
        if (exclusive) {
            unfinishedMark.setRelease(0);
        }
        leave();
        checks.requireCurrent();
    }

    @Override
    public boolean tryAcquire(LockMode mode, long timeoutNanos) {
        requireLockable(mode);
        takeTicket(mode);
        if (!isFirst() && !awaitTurn(timeoutNanos)) {
            return false;
        }
        enter();
        return true;
    }

    @Override
    public String failureReason() {
        return "it is held by " + origins.nameOf(blockingSlot) + ", which is alive";
    }

    /**
     * Takes a ticket without waiting. The caller then repeats {@link #tryEnter} until it succeeds, or calls
     * {@link #cancel}.
     */
    public void enqueue(LockMode mode) {
        requireLockable(mode);
        takeTicket(mode);
        if (!isFirst()) {
            wakeLaterWaiters();
        }
    }

    public boolean tryEnter() {
        if (checks.isReplaced()) {
            leave();
            throw checks.replacedException();
        }
        blockingSlot = origins.count() - 1;
        if (!tryPassSlots(true)) {
            return false;
        }
        enter();
        return true;
    }

    public void cancel() {
        blockingSlot = earliestBlocker(blockingSlot);
        leave();
    }

    /**
     * Releases a lock that was granted after its origin had stopped waiting, and preserves any report of a dead holder
     * for the next one. Does nothing if the lock is not held.
     */
    public void releaseUnused() {
        if (isHeld()) {
            setHeld(false);
            if (exclusive && !holderDied) {
                unfinishedMark.setRelease(0);
            }
            leave();
        }
    }

    private void takeTicket(LockMode mode) {
        exclusive = mode == LockMode.EXCLUSIVE;
        // The increment is a full fence, so an origin with a later ticket sees at least this negative marker.
        state.setRelease(-((long) origins.id << 1 | (exclusive ? EXCLUSIVE : 0)));
        ticket = (nextTicket.getAndAdd(1) + 1) << 1 | (exclusive ? EXCLUSIVE : 0);
        state.setRelease(ticket);
    }

    private void enter() {
        boolean unfinished = unfinishedMark.getAcquire() != 0;
        if ((unfinished && !holderDied) || clearedOrigin != null) {
            reportRecovery(unfinished);
        }
        lastGrantedTicket = ticket;
        holderDied = unfinished;
        if (exclusive) {
            unfinishedMark.setRelease(1);
            // The mark must be visible before any write that the lock guards.
            VarHandle.storeStoreFence();
        }
        checks.requireOpen();
        setHeld(true);
    }

    private void reportRecovery(boolean unfinished) {
        services.incidents()
                .report(
                        Incident.LOCK_RECOVERED,
                        "Recovered the lock of the " + checks + " from "
                                + (clearedOrigin == null ? "an origin that" : clearedOrigin + ", which") + " has gone"
                                + (unfinished ? ". Its changes may be half made" : ""));
        clearedOrigin = null;
    }

    private boolean isFirst() {
        // Nobody has taken a ticket since this origin's last grant, and the mode is the same, so none can conflict.
        if (ticket == lastGrantedTicket + (1 << 1)) {
            return true;
        }
        for (int other = origins.count() - 1; other >= 0; other--) {
            if (other != origins.slot && blocks(stateOf(other), ticket)) {
                return false;
            }
        }
        return true;
    }

    // An origin that saw this origin's negative marker may be asleep, waiting for the actual ticket.
    private void wakeLaterWaiters() {
        VarHandle.fullFence();
        origins.wakeSleepers();
    }

    private boolean awaitTurn(long timeoutNanos) {
        boolean first = false;
        services.counts().add(EndpointMetric.LOCK_WAITS, 1);
        services.counts().startTiming(EndpointMetric.LOCK_WAIT_NANOS);
        try {
            wakeLaterWaiters();
            blockingSlot = origins.count() - 1;
            first = waitStrategy.await(hasPassedSlots, timeoutNanos, true);
            blockingSlot = first ? blockingSlot : earliestBlocker(blockingSlot);
            return first;
        } finally {
            services.counts().stopTiming();
            if (!first) {
                leave();
            }
        }
    }

    /** Goes on from {@link #blockingSlot}. A slot that has been passed can only take a later ticket. */
    private boolean tryPassSlots(boolean checksLiveness) {
        while (blockingSlot >= 0) {
            long seen = stateOf(blockingSlot);
            if (!blocks(seen, ticket)) {
                blockingSlot--;
            } else if (checksLiveness && !origins.isHeld(blockingSlot)) {
                clear(blockingSlot, seen);
            } else {
                return false;
            }
        }
        return true;
    }

    /** Clears the ticket of a dead origin, if its slot still holds {@code seen}. */
    private void clear(int other, long seen) {
        String name = origins.nameOf(other);
        boolean won = memory.compareAndExchangeLong(SlotTable.field(other, WindowLayout.LOCK), seen, 0) == seen;
        clearedOrigin = won ? name : clearedOrigin;
    }

    /** Returns the slot of the live origin with the earliest ticket, which is a holder and not another waiter. */
    private int earliestBlocker(int fallback) {
        int earliest = fallback;
        long lowest = ticket;
        for (int other = origins.count() - 1; other >= 0; other--) {
            long seen = stateOf(other);
            if (seen > 0 && seen < lowest && origins.isHeld(other)) {
                earliest = other;
                lowest = seen;
            }
        }
        return earliest;
    }

    private void leave() {
        // The swap is a full fence. It completes the holder's operations and precedes the check for sleepers.
        state.getAndSet(0);
        origins.wakeSleepers();
    }

    private long stateOf(int slot) {
        return memory.getLongVolatile(SlotTable.field(slot, WindowLayout.LOCK));
    }

    static boolean isExclusive(long ticket) {
        return (ticket & EXCLUSIVE) != 0;
    }

    static boolean blocks(long other, long ticket) {
        // An origin that is taking a ticket shows a negative marker, which sorts first and keeps the mode bit.
        return other != 0 && other < ticket && ((other | ticket) & EXCLUSIVE) != 0;
    }
}
