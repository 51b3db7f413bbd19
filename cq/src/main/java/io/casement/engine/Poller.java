package io.casement.engine;

import io.casement.monitor.EndpointMetric;
import io.casement.shm.wait.Deadline;
import io.casement.shm.wait.Doorbell;
import io.casement.shm.wait.Idler;
import io.casement.transport.Link;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Decides which links a round of progress looks at. Busy links are polled directly. An idle one is <i>hushed</i>, which
 * asks its peer to ring the doorbell, and a review later is left alone, so idle peers add nothing to a poll.
 *
 * <p>A peer reads that request with no fence and can just miss it. Three things cover that: a hushed link is still
 * polled for a while, each review looks at one quiet link in turn, and each timed wake-up looks at them all.
 */
final class Poller implements Idler.Sleeper {
    private static final int CALM_SPINS = 128;
    private static final int CALM_SYSTEM_CALLS = 32;

    private static final int POLLS_PER_REVIEW = 4096;
    /** So few links cost less to poll than to ring for. Not one between hosts, which takes a system call. */
    private static final int ALWAYS_BUSY = 2;

    /** The poller's notes on one connection. */
    static final class State {
        private final HeadStart headStart = new HeadStart(Deadline::now);
        private boolean polled;
        private boolean hushed;
        private boolean worked;
        private long clearedAtReview;
    }

    private final Engine engine;
    private final Doorbell doorbell;
    private final List<Connection> all = new ArrayList<>();
    private final List<List<Connection>> byBell =
            Stream.<List<Connection>>generate(ArrayList::new).limit(Long.SIZE).toList();
    private Connection[] busy = new Connection[8];
    private int busyCount;
    private int busyRemoteCount;
    private int next;
    private int pollsUntilReview = POLLS_PER_REVIEW;
    private boolean calm;
    private int nextToCheck;

    private @Nullable Connection skipped;

    Poller(Engine engine, Doorbell doorbell) {
        this.engine = engine;
        this.doorbell = doorbell;
    }

    /** Every connection that has not been released. */
    List<Connection> all() {
        return all;
    }

    void add(Connection connection) {
        all.add(connection);
        sharingBell(connection).add(connection);
        activate(connection);
    }

    void remove(Connection connection) {
        all.remove(connection);
        sharingBell(connection).remove(connection);
        removeBusy(Arrays.asList(busy).indexOf(connection));
    }

    /**
     * Whether frames are all that there is to look for, so that a caller may read the busy links itself and skip a full
     * round: no doorbell, no posted receive, and nothing waiting to be sent or fetched. Counts as a poll.
     */
    boolean isCalm() {
        return calm && --pollsUntilReview > 0 && !doorbell.isRung();
    }

    /** Whether a link between hosts is being polled. */
    boolean makesSystemCalls() {
        return busyRemoteCount > 0;
    }

    /** How long a waiting call watches the links itself before it makes full rounds: some microseconds. */
    int calmSpins() {
        return busyRemoteCount == 0 ? CALM_SPINS : CALM_SYSTEM_CALLS / busyRemoteCount + 1;
    }

    /** Ends the calm until a full round has been made. */
    void disturb() {
        calm = false;
    }

    boolean hasFrame() {
        for (int i = 0; i < busyCount; i++) {
            if (busy[i].link.hasFrame()) {
                return true;
            }
        }
        return false;
    }

    /** The next busy connection in turn whose link is worth a peek, or null. */
    @Nullable
    Connection nextWithFrame() {
        Connection[] connections = busy;
        int count = busyCount;
        for (int turns = count, index = next; turns > 0; turns--, index++) {
            index = index < count ? index : 0;
            Connection connection = connections[index];
            if (connection.link.hasFrame()) {
                next = index + 1;
                return connection;
            }
        }
        return null;
    }

    /** For when {@link #nextWithFrame} has found nothing. */
    void afterEmptyLook() {
        if (next > 0 && next <= busyCount) {
            afterEmptyLook(busy[next - 1]);
        }
    }

    /** Gives the peer a {@link HeadStart} if one is due, which ends as soon as there is anything else to do. */
    void afterEmptyLook(Connection connection) {
        int spins = connection.polling.headStart.spinsAfterEmptyLook(
                connection.route.account.messages(), connection.route.lane.messages());
        for (; spins > 0 && busyRemoteCount == 0 && !doorbell.isRung() && !hasFrameBesides(connection); spins--) {
            Thread.onSpinWait();
        }
    }

    /** Lets the connection that {@link #nextWithFrame} gave keep its turn, for a full round to serve. */
    void keepTurn() {
        next--;
    }

    /** Has a connection polled directly again. */
    void activate(Connection connection) {
        State state = connection.polling;
        if (connection.isReleased()) {
            return;
        }
        calm = false;
        state.worked = true;
        connection.link.setPolled(true);
        if (state.hushed) {
            state.hushed = false;
            connection.link.setQuiet(false);
        }
        if (!state.polled) {
            state.polled = true;
            if (busyCount == busy.length) {
                busy = Arrays.copyOf(busy, 2 * busyCount);
            }
            busy[busyCount++] = connection;
            busyRemoteCount += connection.link.sharesMemory() ? 0 : 1;
        }
    }

    void answer(long doorbellBits) {
        for (long bits = doorbellBits; bits != 0; bits &= bits - 1) {
            List<Connection> rung = byBell.get(Long.numberOfTrailingZeros(bits));
            for (int i = 0; i < rung.size(); i++) {
                activate(rung.get(i));
            }
        }
    }

    /** Advances the busy links in turn. One that is cut short by the budget goes last next time. */
    @SuppressWarnings("ReferenceEquality")
    int poll(int budget) {
        int work = 0;
        int turns = busyCount;
        calm = skipped == null;
        try {
            for (; turns > 0 && busyCount > 0 && work < budget && !engine.satisfied; turns--) {
                int index = next < busyCount ? next : 0;
                next = index + 1;
                work += busy[index] == skipped ? 0 : advance(busy[index], budget - work);
            }
        } finally {
            // A round that was cut short has not seen everything, unless only idle links were left.
            calm &= engine.matcher.posted.hasNoRequests()
                    && engine.groups.isIdle()
                    && (turns == 0 || isIdleButForFrames());
        }
        if (--pollsUntilReview <= 0) {
            review();
        }
        return work;
    }

    /** Makes progress on the others, while a connection whose messages are already queued is being served. */
    void progressExcept(Connection connection) {
        skipped = connection;
        try {
            engine.progress();
        } finally {
            skipped = null;
        }
    }

    @Override
    public void beforeSleep() {
        for (int i = 0; i < busyCount; i++) {
            hush(busy[i]);
        }
    }

    @Override
    public void onSleep() {
        for (int i = 0; i < busyCount; i++) {
            busy[i].link.setPolled(false);
        }
    }

    @Override
    public void afterTimedWakeUp() {
        for (int i = 0; i < all.size(); i++) {
            rescueIfMissed(all.get(i));
        }
    }

    private int advance(Connection connection, int budget) {
        int done = connection.advance(budget);
        connection.polling.worked |= done > 0;
        calm &= !connection.needsFullRound();
        return done;
    }

    @SuppressWarnings("ReferenceEquality")
    private boolean hasFrameBesides(Connection connection) {
        for (int i = 0; i < busyCount; i++) {
            if (busy[i] != connection && busy[i].link.hasFrame()) {
                return true;
            }
        }
        return false;
    }

    private boolean isIdleButForFrames() {
        for (int i = 0; i < busyCount; i++) {
            if (busy[i].needsFullRound()) {
                return false;
            }
        }
        return true;
    }

    private void review() {
        pollsUntilReview = POLLS_PER_REVIEW;
        int direct = 0;
        for (int i = busyCount - 1; i >= 0; i--) {
            Connection connection = busy[i];
            State state = connection.polling;
            long cleared = connection.inflow.account(0).cleared()
                    + connection.inflow.account(1).cleared();
            boolean worked = state.worked || cleared != state.clearedAtReview;
            state.clearedAtReview = cleared;
            if (worked || connection.needsFullRound() || connection.link.hasInput()) {
                state.worked = false;
            } else if (state.hushed) {
                state.polled = false;
                connection.link.setPolled(false);
                removeBusy(i);
            } else if (!connection.link.sharesMemory() || ++direct > ALWAYS_BUSY) {
                hush(connection);
            }
        }
        if (!all.isEmpty()) {
            nextToCheck = (nextToCheck + 1) % all.size();
            if (!all.get(nextToCheck).polling.polled) {
                rescueIfMissed(all.get(nextToCheck));
            }
        }
    }

    private void rescueIfMissed(Connection connection) {
        Link link = connection.link;
        if ((link.hasFrame() || connection.needsAttention()) && connection.polling.hushed && !doorbell.isRung()) {
            engine.counts.add(EndpointMetric.WAKE_UPS_RESCUED, 1);
            activate(connection);
            // Counts as a wake-up, so that the links are hushed again before the next sleep.
            doorbell.wake();
        }
    }

    private static void hush(Connection connection) {
        if (!connection.polling.hushed) {
            connection.polling.hushed = true;
            connection.polling.worked = true;
            connection.link.setQuiet(true);
        }
    }

    @SuppressWarnings("NullAway") // Only the first busyCount elements are ever read.
    private void removeBusy(int index) {
        busyRemoteCount -= busy[index].link.sharesMemory() ? 0 : 1;
        System.arraycopy(busy, index + 1, busy, index, busyCount - index - 1);
        busy[--busyCount] = null;
        if (next > index) {
            next--;
        }
    }

    private List<Connection> sharingBell(Connection connection) {
        return byBell.get(Long.numberOfTrailingZeros(connection.link.bell()));
    }
}
