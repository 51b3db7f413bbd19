package io.casement.engine;

import io.casement.Completion;
import io.casement.PeerLostException;
import io.casement.util.Chain;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Runs one group's collectives in the order in which they were started. Once one has failed, members may disagree about
 * what has been sent, so the others are told and every later one fails too.
 */
final class CollectiveQueue extends Task {

    private final Engine engine;
    private final Membership group;
    private final Chain<Collective> waiting = new Chain<>();
    private final Schedule schedule;
    private final Algorithms algorithms;
    private boolean planned;
    private @Nullable Route lostMember;
    private @Nullable String breakdown;

    CollectiveQueue(Engine engine, Membership group) {
        this.engine = engine;
        this.group = group;
        schedule = new Schedule(engine, group);
        algorithms = new Algorithms(group, schedule);
    }

    /**
     * Any failure ends the collective, and is not thrown. For a caller that {@code waits} anyway, each receive watches
     * its ring for a moment before it is posted.
     */
    void submit(Collective collective, boolean waits) {
        if (waiting.isEmpty() && !hasEnded() && group.casualty() == null) {
            run(collective, waits);
        }
        if (collective.pending) {
            waiting.add(collective.node);
            advance();
            engine.tasks.schedule(this);
        }
    }

    @Override
    int doWork(int budget) {
        return advance();
    }

    @Override
    boolean hasWork() {
        return !waiting.isEmpty();
    }

    private int advance() {
        int work = 0;
        for (Collective current; (current = waiting.first()) != null; ) {
            Route casualty = group.casualty();
            if (casualty != null) {
                end(casualty, true);
                return work + 1;
            }
            if (hasEnded()) {
                failAll();
                return work + 1;
            }
            work += run(current, false);
            if (current.pending) {
                return work;
            }
        }
        return work;
    }

    /** Ends this group's collectives from here, since the caller will no longer take part. */
    void giveUp() {
        if (!waiting.isEmpty() && !engine.isClosed()) {
            end(group.messageRoute(group.rank()), false);
        }
    }

    void onRevoked(Route culprit, boolean lost) {
        if (!hasEnded()) {
            lostMember = lost ? culprit : null;
            breakdown = lost
                    ? null
                    : "This group's collectives have ended, because rank " + culprit.rank + " (" + culprit.name()
                            + ") gave one up. Form a new group";
        }
        failAll();
    }

    /** The ranks whose messages the current collective is waiting for. */
    List<Integer> awaitedRanks() {
        return schedule.awaitedRanks();
    }

    private int run(Collective current, boolean spins) {
        try {
            if (!planned) {
                planned = true;
                if (!schedule.begin(current)) {
                    algorithms.plan(current);
                }
            }
            int work = schedule.advance(spins);
            if (!schedule.tryFinish()) {
                return work;
            }
            planned = false;
            current.finish(Completion.Status.OK);
            return work + 1;
        } catch (PeerLostException e) {
            end(group.messageRoute(((Route) e.peer()).rank), true);
        } catch (RuntimeException e) {
            engine.requireOpen();
            schedule.abandon();
            current.fail(Completion.Status.FAILED, e);
            end(group.messageRoute(group.rank()), false);
        }
        return 1;
    }

    private boolean hasEnded() {
        return lostMember != null || breakdown != null;
    }

    /** Ends the collectives here, and then everywhere: another member may be waiting for nobody but this one. */
    private void end(Route culprit, boolean lost) {
        boolean news = !hasEnded();
        onRevoked(culprit, lost);
        if (news) {
            group.revoke(culprit.rank, lost);
        }
    }

    private void failAll() {
        schedule.abandon();
        group.discardCollectives();
        planned = false;
        for (Collective collective : waiting.toList()) {
            if (lostMember != null) {
                collective.failForLossOf(lostMember);
            } else {
                collective.fail(Completion.Status.FAILED, new IllegalStateException(breakdown));
            }
        }
    }
}
