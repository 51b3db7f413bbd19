package io.casement.window.local;

import io.casement.engine.Engine;
import io.casement.monitor.EndpointMetric;
import io.casement.monitor.Incident;
import io.casement.shm.memory.Mapping;
import io.casement.shm.memory.Word;
import io.casement.shm.wait.ThreadGuard;
import io.casement.window.LockMode;
import io.casement.window.base.AbstractLock;
import io.casement.window.base.Rules;
import java.lang.invoke.VarHandle;
import org.jspecify.annotations.Nullable;

/**
 * A fair reader-writer lock that the dead cannot jam. An origin draws a ticket, writes it in its own slot, and waits
 * for each slot that shows an earlier ticket in conflict with it. No one serves the next ticket, so one that is never
 * used harms nobody, and all that a dead origin leaves is its slot, which its waiters clear.
 */
public final class TicketLock extends AbstractLock {
    private static final long EXCLUSIVE = 1;

    private final Engine engine;
    private final Mapping memory;
    private final Origins origins;
    private final Stall stall;
    private final Word state;
    private final Word nextTicket;
    private final Word unfinishedMark;
    private long ticket;
    /** The last ticket with which this origin entered. */
    private long granted;

    private boolean exclusive;
    private boolean holderDied;
    private int blocker;

    /** The origin whose ticket this one has cleared since it last entered, if any. */
    private @Nullable String cleared;

    TicketLock(Engine engine, @Nullable ThreadGuard guard, Rules rules, Mapping memory, Origins origins, Stall stall) {
        super(rules, guard);
        this.engine = engine;
        this.memory = memory;
        this.origins = origins;
        this.stall = stall;
        state = new Word(memory, origins.own(WindowLayout.LOCK));
        nextTicket = new Word(memory, WindowLayout.NEXT_TICKET);
        unfinishedMark = new Word(memory, WindowLayout.UNFINISHED);
    }

    @Override
    protected boolean wasAbandoned() {
        return holderDied;
    }

    @Override
    protected void unlock() {
        setHeld(false);
        if (exclusive) {
            unfinishedMark.setRelease(0);
        }
        leave();
        rules.requireCurrent();
    }

    @Override
    public boolean tryAcquire(LockMode mode, long timeoutNanos) {
        draw(mode);
        if (!isFirst() && !awaitTurn(timeoutNanos)) {
            return false;
        }
        enter();
        return true;
    }

    @Override
    public String obstacle() {
        return "it is held by " + origins.nameOf(blocker) + ", which is alive";
    }

    /** Joins the queue, for an origin that cannot wait. It goes on to call {@link #tryEnter} until it gives up. */
    public void join(LockMode mode) {
        draw(mode);
        if (!isFirst()) {
            wakeThoseWhoSawTheDraw();
        }
    }

    public boolean tryEnter() {
        if (rules.isReplaced()) {
            leave();
            throw rules.replacement();
        }
        for (int other = origins.count() - 1; other >= 0; other--) {
            long seen = stateOf(other);
            if (blocks(seen, ticket) && (origins.isOccupied(other) || !clear(other, seen))) {
                blocker = other;
                return false;
            }
        }
        enter();
        return true;
    }

    public void giveUp() {
        blocker = earliestBlocker(blocker);
        leave();
    }

    /**
     * Lets go of a lock that was granted too late to be used, as if it never had been. Does nothing if none is held.
     */
    public void undo() {
        if (isHeld()) {
            setHeld(false);
            if (exclusive && !holderDied) {
                unfinishedMark.setRelease(0);
            }
            leave();
        }
    }

    private void draw(LockMode mode) {
        requireLockable(mode);
        exclusive = mode == LockMode.EXCLUSIVE;
        // The draw is a full fence, so whoever draws later sees at least that this origin is drawing.
        state.setRelease(-((long) origins.id << 1 | (exclusive ? EXCLUSIVE : 0)));
        ticket = (nextTicket.getAndAdd(1) + 1) << 1 | (exclusive ? EXCLUSIVE : 0);
        state.setRelease(ticket);
    }

    private void enter() {
        boolean unfinished = unfinishedMark.getAcquire() != 0;
        if ((unfinished && !holderDied) || cleared != null) {
            tellOfRecovery(unfinished);
        }
        granted = ticket;
        holderDied = unfinished;
        if (exclusive) {
            unfinishedMark.setRelease(1);
            // Before any write that the lock guards.
            VarHandle.storeStoreFence();
        }
        rules.requireOpen();
        setHeld(true);
    }

    private void tellOfRecovery(boolean unfinished) {
        engine.incidents()
                .report(
                        Incident.LOCK_RECOVERED,
                        "Recovered the lock of the " + rules + " from "
                                + (cleared == null ? "an origin that" : cleared + ", which") + " has gone"
                                + (unfinished ? ". Its changes may be half made" : ""));
        cleared = null;
    }

    private boolean isFirst() {
        // The very next ticket, in the same mode: whatever could be in its way had left before the last was granted.
        if (ticket == granted + (1 << 1)) {
            return true;
        }
        for (int other = origins.count() - 1; other >= 0; other--) {
            if (other != origins.slot && blocks(stateOf(other), ticket)) {
                return false;
            }
        }
        return true;
    }

    // Whoever drew while this origin was drawing may be asleep, waiting to see its ticket.
    private void wakeThoseWhoSawTheDraw() {
        VarHandle.fullFence();
        origins.wakeSleepers();
    }

    private boolean awaitTurn(long timeoutNanos) {
        boolean first = false;
        engine.counts().add(EndpointMetric.LOCK_WAITS, 1);
        engine.counts().startTiming(EndpointMetric.LOCK_WAIT_NANOS);
        stall.begin(timeoutNanos, true);
        try {
            wakeThoseWhoSawTheDraw();
            for (int other = origins.count() - 1; other >= 0; other--) {
                if (!awaitSlot(other)) {
                    blocker = earliestBlocker(other);
                    return false;
                }
            }
            first = true;
            return true;
        } finally {
            stall.end();
            engine.counts().stopTiming();
            if (!first) {
                leave();
            }
        }
    }

    private boolean awaitSlot(int other) {
        for (long seen = stateOf(other); blocks(seen, ticket); seen = stateOf(other)) {
            if (stall.isCheckDue() && !origins.isOccupied(other)) {
                clear(other, seen);
            } else {
                stall.foundAlive();
                if (!stall.pause()) {
                    return false;
                }
            }
        }
        return true;
    }

    /** Frees the place of an origin that has died. False if its slot no longer says what was seen. */
    private boolean clear(int other, long seen) {
        String name = origins.nameOf(other);
        boolean won = memory.compareAndExchangeLong(WindowLayout.field(other, WindowLayout.LOCK), seen, 0) == seen;
        cleared = won ? name : cleared;
        return won;
    }

    /** The live origin with the earliest ticket, which is a holder and not just another waiter. */
    private int earliestBlocker(int fallback) {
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
        state.getAndSet(0);
        origins.wakeSleepers();
    }

    private long stateOf(int slot) {
        return memory.getLongVolatile(WindowLayout.field(slot, WindowLayout.LOCK));
    }

    static boolean isExclusive(long ticket) {
        return (ticket & EXCLUSIVE) != 0;
    }

    static boolean blocks(long other, long ticket) {
        // An origin that is drawing is negative, and so earlier than any ticket. Negating keeps its mode's bit.
        return other != 0 && other < ticket && ((other | ticket) & EXCLUSIVE) != 0;
    }
}
