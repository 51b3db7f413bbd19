package io.casement.engine;

import static java.util.Objects.requireNonNull;

import io.casement.Group;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Who is in a group, and what has become of them. A group has two contexts, one for its users' messages and one for its
 * collectives, and so two routes to each member.
 */
final class Membership extends Task {
    /** The word of a notice that its sender has closed the group. Any other ends the group's collectives. */
    private static final long LEFT = Long.MAX_VALUE;

    final Context messages;
    final Context collectives;
    final CollectiveQueue queue;

    private final Engine engine;
    private final List<Connection> candidates = new ArrayList<>();
    private List<Route> messageRoutes = List.of();
    private List<Route> collectiveRoutes = List.of();
    private int rank;
    private @Nullable Route casualty;
    private @Nullable Route lastToLeave;
    private long earlyNotice = -1;
    private boolean usesEveryLink;

    Membership(Engine engine, int contextId) {
        this.engine = engine;
        messages = new Context(contextId, this);
        collectives = new Context(contextId + 1, this);
        queue = new CollectiveQueue(engine, this);
    }

    int rank() {
        return rank;
    }

    int size() {
        return messageRoutes.size();
    }

    Route messageRoute(int member) {
        return messageRoutes.get(member);
    }

    Route collectiveRoute(int member) {
        return collectiveRoutes.get(member);
    }

    /**
     * Makes ready for a peer's frames. Comes before it is told the context's id, since it may use that at once. True if
     * it is new, or has formed and left this group since an earlier call, and so must be introduced afresh.
     */
    boolean expect(Connection connection) {
        if (candidates.contains(connection)) {
            if (!routeOf(connection, messages).hasLeft()) {
                return false;
            }
            dropRoutes(connection);
        } else {
            candidates.add(connection);
        }
        connection.addRoute(Route.of(connection, messages));
        connection.addRoute(Route.of(connection, collectives));
        return true;
    }

    /** Ranks some of the expected peers, given the id that each has for this group, and forgets the rest. */
    void settle(List<Connection> members, int[] contextIds) {
        candidates.stream().filter(each -> !members.contains(each)).forEach(this::dropRoutes);
        candidates.retainAll(members);
        messageRoutes = members.stream().map(each -> routeOf(each, messages)).toList();
        collectiveRoutes =
                members.stream().map(each -> routeOf(each, collectives)).toList();
        for (int member = 0; member < members.size(); member++) {
            messageRoute(member).admit(member, contextIds[member]);
            collectiveRoute(member).admit(member, contextIds[member] + 1);
            rank = members.get(member).isSelf ? member : rank;
        }
        messageRoutes.stream().filter(Route::isGone).forEach(this::onGone);
        if (earlyNotice >= 0) {
            onRevoked(earlyNotice);
        }
    }

    /** The first member to have died, if any has. */
    @Nullable
    Route casualty() {
        return casualty;
    }

    @Nullable
    Route obstacleTo(@Nullable Route source) {
        if (casualty != null || source != null || lastToLeave == null) {
            return casualty;
        }
        return messageRoute(rank).connection.outbox.unreadBytes() == 0 ? lastToLeave : null;
    }

    /** For a receive from any source. */
    void expectAnyMember() {
        if (!usesEveryLink) {
            usesEveryLink = true;
            messageRoutes.forEach(route -> route.connection.link.use());
        }
        if (lastToLeave != null) {
            engine.tasks.schedule(this);
        }
    }

    /** Once everyone else has left, a receive from any source can wait only for what this endpoint sent itself. */
    @Override
    int doWork(int budget) {
        engine.matcher.failHopelessReceives(messages, null);
        return 0;
    }

    @Override
    boolean hasWork() {
        return engine.matcher.posted.anyWaitingFor(messages, null);
    }

    /** A member's link has been lost, or it has said that it has left. */
    void onGone(Route either) {
        if (either.rank == Group.NO_RANK) {
            return;
        }
        Route member = messageRoute(either.rank);
        if (casualty == null && !member.hasLeft() && member.connection.link.isBroken()) {
            casualty = member;
        }
        if (lastToLeave == null && messageRoutes.stream().filter(Route::isGone).count() == size() - 1) {
            lastToLeave = member;
            engine.tasks.schedule(this);
        }
        failWhatIsHopeless();
    }

    void onNotice(Route from, long word) {
        if (word == LEFT) {
            routeOf(from.connection, messages).markLeft();
            routeOf(from.connection, collectives).markLeft();
            onGone(from);
        } else if (messageRoutes.isEmpty()) {
            earlyNotice = word;
        } else {
            onRevoked(word);
        }
    }

    /** Tells the others that this group's collectives are over: because a member was lost, or else gave one up. */
    void revoke(int culprit, boolean lost) {
        tellOthers(collectiveRoutes, 2L * culprit + (lost ? 1 : 0));
    }

    /** Drops what has come for collectives that will never run, and whatever follows, so that its credit is free. */
    void discardCollectives() {
        collectives.closed = true;
        collectiveRoutes.forEach(engine.matcher::discardArrivals);
    }

    void requireNoClaim() {
        for (int member = 0; member < size(); member++) {
            messageRoute(member).requireNoClaim();
        }
    }

    void close() {
        if (messages.closed || engine.isClosed()) {
            return;
        }
        queue.giveUp();
        // Behind the user's messages, so that nobody stops waiting for one that is still on its way.
        tellOthers(messageRoutes, LEFT);
        messages.closed = true;
        collectives.closed = true;
        engine.matcher.cancelReceives(messages, null);
        candidates.forEach(this::dropRoutes);
        engine.groups.forget(this);
    }

    private void onRevoked(long word) {
        Route culprit = messageRoute((int) (word / 2 % size()));
        queue.onRevoked(culprit, word % 2 == 1);
    }

    private void failWhatIsHopeless() {
        engine.matcher.failHopelessReceives(messages, null);
        for (List<Route> routes : List.of(messageRoutes, collectiveRoutes)) {
            for (Route route : routes) {
                engine.matcher.failHopelessReceives(route.context, route);
                Route obstacle = route.context.obstacleTo(route);
                if (obstacle != null) {
                    route.bar();
                    route.connection.outbox.failAll(route);
                }
            }
        }
        engine.tasks.schedule(queue);
    }

    private void tellOthers(List<Route> routes, long word) {
        for (Route route : routes) {
            if (!route.connection.isSelf && !route.connection.link.isEnded() && !route.hasLeft()) {
                route.connection.outbox.notify(route, word);
            }
        }
    }

    private void dropRoutes(Connection connection) {
        for (Context context : List.of(messages, collectives)) {
            Route route = connection.removeRoute(context.id);
            route.bar();
            engine.matcher.cancelReceives(context, route);
            engine.matcher.discardArrivals(route);
        }
    }

    private static Route routeOf(Connection connection, Context context) {
        return requireNonNull(connection.routeFor(context.id));
    }
}
