package io.casement.engine;

import io.casement.Group;
import io.casement.Peer;
import io.casement.PeerLostException;
import io.casement.shm.memory.Span;
import io.casement.shm.ring.Frame;
import io.casement.util.TagIndex;
import org.jspecify.annotations.Nullable;

/** A peer as seen from one context: how it stands there, and the queues of receives and messages that name it. */
public abstract sealed class Route extends AbstractInbox implements Peer permits SendingRoute {
    final Connection connection;
    final Outbox.Lane lane;
    final Account account;
    final TagIndex<Receive> posted = new TagIndex<>();
    final TagIndex<Arrival> arrivals = new TagIndex<>();

    int rank = Group.NO_RANK;

    private final boolean nobody;
    /** The peer's own id for this context. */
    private int remoteContext;
    /** Keeps sends off the quick paths: this is nobody, or a group that is closed, broken or without this peer. */
    private boolean barred;

    private boolean left;

    Route(Connection connection, Context context, boolean nobody) {
        super(connection.engine, context);
        this.connection = connection;
        this.nobody = nobody;
        lane = connection.outbox.lane(Frames.laneOf(context.id));
        account = connection.inflow.account(Frames.laneOf(context.id));
        remoteContext = context.id;
        barred = nobody;
    }

    static Route of(Connection connection, Context context) {
        return new SendingRoute(connection, context, false);
    }

    /** The peer of {@link Group#NO_RANK}. It borrows a connection, on which it never writes. */
    static Route toNobody(Connection self) {
        return new SendingRoute(self, new Context(0, null), true);
    }

    /** Sends an empty message. False if there was no room by the deadline. */
    abstract boolean sendSignal(long tag, long deadline);

    abstract void requireNoClaim();

    @Override
    public final String name() {
        return nobody ? "nobody" : connection.link.peerName();
    }

    @Override
    public final boolean isAlive() {
        connection.link.use();
        return !connection.link.isEnded() && !left;
    }

    @Override
    public final boolean sharesMemory() {
        return connection.link.sharesMemory();
    }

    @Override
    public final long sendBacklog() {
        return connection.outbox.unreadBytes();
    }

    @Override
    public final long receiveBacklog() {
        return connection.inflow.account(0).held();
    }

    @Override
    public final void close() {
        if (!nobody) {
            connection.link.end();
        }
    }

    @Override
    public final String toString() {
        return name();
    }

    @Override
    final Route wantedSource() {
        return this;
    }

    /**
     * Watches this peer's link for as long as the endpoint is calm, but for {@code spins} looks at most. True if it
     * is then worth a peek.
     */
    @SuppressWarnings("ReferenceEquality")
    final boolean watch(int spins) {
        Poller poller = engine.poller;
        for (int left = spins; left > 0 && poller.isCalm(); left--) {
            if (connection.link.hasFrame()) {
                return true;
            }
            if (lane == connection.route.lane) {
                poller.afterEmptyLook(connection);
            }
            Thread.onSpinWait();
        }
        return false;
    }

    /** The frame that the link is at, if it is a whole message for this context with no immediate data. */
    final @Nullable Frame peekPlainMessage() {
        Frame frame = connection.link.peek();
        return frame != null
                        && frame.type() == (context.id << Frames.CONTEXT_SHIFT | Frames.INLINE)
                        && frame.word() >= 0
                ? frame
                : null;
    }

    /** Copies the plain message that the link is at, which must fit, and passes it. */
    final void take(Frame frame, Span into) {
        int length = frame.payload().capacity();
        into.copyFrom(frame.payload(), 0, length);
        connection.link.consume();
        account.pass(length);
    }

    final int frameType(int kind) {
        return remoteContext << Frames.CONTEXT_SHIFT | kind;
    }

    final void admit(int memberRank, int remoteContextId) {
        if (remoteContextId < 2 || remoteContextId > Frames.MAX_CONTEXT) {
            connection.link.fail("its writer gave the context id " + remoteContextId);
        }
        rank = memberRank;
        remoteContext = remoteContextId;
    }

    final void bar() {
        barred = true;
    }

    final void markLeft() {
        left = true;
    }

    final boolean isBarred() {
        return barred;
    }

    final boolean isNobody() {
        return nobody;
    }

    final boolean hasLeft() {
        return left;
    }

    /** Whether nothing more can arrive from this peer. */
    final boolean isGone() {
        return connection.isLost() || left;
    }

    /** Whose loss it is that stops a send to this peer. */
    final Route culprit() {
        Route obstacle = context.obstacleTo(this);
        return obstacle == null ? this : obstacle;
    }

    final PeerLostException lost() {
        engine.requireOpen();
        String who = rank == Group.NO_RANK ? "The peer " + name() : "Rank " + rank + " (" + name() + ")";
        // Another member can report a loss before it has been seen here.
        String what = left ? "has left the group" : isAlive() ? "has been lost" : connection.link.endReason();
        return new PeerLostException(this, who + " " + what);
    }
}
