package io.casement.window.endpoint;

import io.casement.Group;
import io.casement.PeerLostException;
import io.casement.WaitInterruptedException;
import io.casement.WaitTimeoutException;
import io.casement.engine.Engine;
import io.casement.shm.wait.Deadline;
import io.casement.window.base.Epoch;
import java.lang.invoke.VarHandle;
import java.time.Duration;
import java.util.Arrays;
import java.util.BitSet;

/**
 * The epochs of one rank of a {@link GroupWindow}, and the messages that begin and end them. Those travel in two groups
 * of the window's own, one for fences and one for signals, so they meet nobody else's.
 */
final class Epochs {

    private static final long CLOSING = 3;
    private static final Duration FOR_EVER = Duration.ofSeconds(Long.MAX_VALUE);
    /** Bounded, so that an exception on its way out through close is not hidden behind a deadlock. */
    private static final Duration CLOSING_PATIENCE = Duration.ofSeconds(10);

    private final Group fences;
    private final Group group;
    private final Parts parts;
    /** The targets of the open start, and those of them whose post has not come. */
    private final BitSet started = new BitSet();

    private final BitSet unposted = new BitSet();
    /** The origins of the open post that have not completed. */
    private final BitSet awaited = new BitSet();

    private final BitSet locked = new BitSet();
    private final BitSet named = new BitSet();
    private boolean inFence;
    private boolean fenceUsed;
    private boolean inStart;
    private boolean exposed;
    private boolean lockedAll;
    private Duration timeout = FOR_EVER;

    /** One rank's window, as a target. */
    final class Target implements Epoch {
        private final int rank;

        Target(int rank) {
            this.rank = rank;
        }

        @Override
        public void admit() {
            if (inFence) {
                fenceUsed = true;
            } else if (started.get(rank)) {
                awaitPost(rank);
            } else if (!lockedAll && !locked.get(rank)) {
                throw new IllegalStateException("Cannot access rank " + rank + "'s window outside an epoch. Call fence,"
                        + " start with that rank, or lock it first");
            }
        }

        @Override
        public boolean isUnderWay() {
            return inFence ? fenceUsed : lockedAll || locked.get(rank) || (started.get(rank) && !unposted.get(rank));
        }

        @Override
        public void requireLockable() {
            requirePassiveAllowed("lock");
            requireNot(exposed && rank == group.rank(), "lock this rank's own window", "between post and await");
            if (locked.get(rank)) {
                throw new IllegalStateException(
                        "Rank " + rank + "'s window is already locked here, and locks do not nest");
            }
        }

        @Override
        public void setLocked(boolean held) {
            locked.set(rank, held);
            inFence = false;
        }
    }

    Epochs(Group fences, Group signals, Parts parts) {
        this.parts = parts;
        this.fences = fences;
        group = signals;
    }

    Duration timeout() {
        return timeout;
    }

    void setTimeout(Duration limit) {
        timeout = limit;
        fences.setTimeout(limit);
    }

    void fence(boolean another) {
        requireNot(inStart || exposed, "fence", "between start and complete, or post and await");
        requireNot(lockedAll || !locked.isEmpty(), "fence", "while a lock is held");
        // The memory here needs no fence of its own: a barrier's messages order all before it against all after it.
        parts.flushOtherHosts();
        fences.barrier();
        inFence = another;
        fenceUsed = false;
    }

    void post(int[] origins, boolean check) {
        requireNot(exposed, "post", "again before await");
        requireNot(lockedAll || locked.get(group.rank()), "post", "while this rank's own window is locked here");
        requireNoFence("post");
        parse(origins);
        awaited.or(named);
        inFence = false;
        exposed = true;
        for (int origin = named.nextSetBit(0); check && origin >= 0; origin = named.nextSetBit(origin + 1)) {
            signal(origin, true);
        }
    }

    void start(int[] targets, boolean check) {
        requireNot(inStart, "start", "again before complete");
        requireNot(lockedAll || !locked.isEmpty(), "start", "while a lock is held");
        requireNoFence("start");
        parse(targets);
        started.or(named);
        if (check) {
            unposted.or(named);
        }
        inFence = false;
        inStart = true;
    }

    /** If this throws, calling it again carries on. */
    void complete() {
        requireNot(!inStart, "complete", "without a start");
        VarHandle.fullFence();
        parts.flushLocal();
        // First those that have posted, which must not be kept waiting for one that has not.
        for (int target = started.nextSetBit(0); target >= 0; target = started.nextSetBit(target + 1)) {
            if (!unposted.get(target)) {
                tellCompleted(target);
            }
        }
        for (int target = started.nextSetBit(0); target >= 0; target = started.nextSetBit(target + 1)) {
            awaitPost(target);
            tellCompleted(target);
        }
        inStart = false;
    }

    /** False if an origin has not completed in time. */
    boolean awaitOrigins(Duration limit) {
        requireNot(!exposed, "await or test", "without a post");
        long deadline = Deadline.after(limit);
        for (int origin = awaited.nextSetBit(0); origin >= 0; origin = awaited.nextSetBit(origin + 1)) {
            if (!parts.awaitSignal(origin, false, deadline)) {
                return false;
            }
            awaited.clear(origin);
        }
        exposed = false;
        return true;
    }

    String awaitedOrigins() {
        return awaited.toString();
    }

    void requireLockAllAllowed() {
        requirePassiveAllowed("lock all");
        requireNot(exposed, "lock all", "between post and await");
        requireNot(!locked.isEmpty(), "lock all", "while one rank's window is locked");
    }

    boolean isInFence() {
        return inFence;
    }

    /** For a lock-all that took some locks and gave them back. */
    void restoreFence(boolean wasInFence) {
        inFence = wasInFence;
    }

    void setLockedAll(boolean held) {
        lockedAll = held;
        inFence = false;
    }

    /**
     * Waits until every other rank is closing too or is lost. Not if an epoch is open, which means that an exception is
     * on its way out.
     */
    void awaitOthersClosing() {
        // First, so that a rank that is waiting in a fence for this one fails at once.
        fences.close();
        long deadline = Deadline.after(timeout.equals(FOR_EVER) ? CLOSING_PATIENCE : timeout);
        boolean orderly = !inStart && !exposed && !lockedAll && locked.isEmpty() && !(inFence && fenceUsed);
        // By doubling distances, as a barrier goes, so that closing makes no link between every pair.
        for (int distance = 1; orderly && distance < group.size(); distance *= 2) {
            int next = (group.rank() + distance) % group.size();
            int previous = (group.rank() + group.size() - distance) % group.size();
            despiteLoss(() -> Engine.sendSignal(group, next, CLOSING, deadline));
            despiteLoss(() -> Engine.receiveSignal(group, previous, CLOSING, deadline));
        }
    }

    private static void despiteLoss(Runnable step) {
        try {
            step.run();
        } catch (PeerLostException | WaitInterruptedException noPoint) {
            // Closing goes on. An interrupt's flag is still set.
        }
    }

    private void signal(int rank, boolean isPost) {
        if (!parts.signal(rank, isPost, Deadline.after(timeout))) {
            throw new WaitTimeoutException(
                    "Rank " + rank + " made no room for a signal within " + timeout.toMillis() + " ms");
        }
    }

    private void tellCompleted(int target) {
        signal(target, false);
        started.clear(target);
    }

    private void awaitPost(int target) {
        if (unposted.get(target)) {
            if (!parts.awaitSignal(target, true, Deadline.after(timeout))) {
                throw new WaitTimeoutException("Rank " + target + " did not post within " + timeout.toMillis() + " ms");
            }
            unposted.clear(target);
        }
    }

    /** Checks an array of ranks, and leaves them in {@link #named}. */
    private void parse(int[] ranks) {
        named.clear();
        for (int rank : ranks) {
            if (rank == Group.NO_RANK) {
                continue;
            }
            if (rank < 0 || rank >= group.size() || named.get(rank)) {
                throw new IllegalArgumentException(
                        "The ranks " + Arrays.toString(ranks) + " must differ, and be in a group of " + group.size());
            }
            named.set(rank);
        }
    }

    private void requirePassiveAllowed(String call) {
        requireNot(inStart, call, "between start and complete");
        requireNot(lockedAll, call, "while all are locked");
        requireNoFence(call);
    }

    private void requireNoFence(String call) {
        requireNot(inFence && fenceUsed, call, "in a fence's epoch that has operations. Call fence first");
    }

    private static void requireNot(boolean mistake, String call, String when) {
        if (mistake) {
            throw new IllegalStateException("Cannot " + call + " " + when);
        }
    }
}
