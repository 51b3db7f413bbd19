package io.casement.engine;

import io.casement.Group;
import io.casement.Peer;
import io.casement.PeerLostException;
import io.casement.inline.MessageWriter;
import io.casement.util.TagIndex;

/** A peer as seen from one context: how it stands there, and the queues of receives and messages that name it. */
public abstract sealed class Route extends AbstractInbox implements Peer permits SendingRoute {
    final Connection connection;
    final Outbox.Lane lane;
    final Account account;
    final Inflow inflow;
    final MessageWriter writer;

    /** The type of the frames in which this peer's inline messages come. */
    final int inlineType;

    final TagIndex<Receive> posted = new TagIndex<>();
    final TagIndex<Arrival> arrivals = new TagIndex<>();

    int rank = Group.NO_RANK;

    private final boolean nobody;
    /** The peer's own id for this context. */
    private int remoteContext;
    /** Whether this is nobody, or in a group that is closed, broken or without this peer. */
    private boolean barred;

    private boolean left;

    Route(Connection connection, Context context, boolean nobody) {
        super(connection.engine, context);
        this.connection = connection;
        this.nobody = nobody;
        lane = connection.outbox.lane(Frames.laneOf(context.id));
        inflow = connection.inflow;
        account = inflow.account(Frames.laneOf(context.id));
        inlineType = context.id << Frames.CONTEXT_SHIFT | Frames.INLINE;
        writer = new MessageWriter(
                engine.guard, connection.outbox.writer, lane.inline, connection.link.peerName(), this::flush);
        barred = nobody;
        address(context.id);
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
        return inflow.account(0).held();
    }

    @Override
    public final void close() {
        try (var _ = guard.enter()) {
            if (!nobody) {
                connection.link.end();
            }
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

    /** Whether the frame that the link is at is a message for a receive with this tag and this much room. */
    final boolean isNext(long tag, long room) {
        return inflow.isMessage(this, tag) && inflow.length() <= room;
    }

    final int frameType(int kind) {
        return remoteContext << Frames.CONTEXT_SHIFT | kind;
    }

    final void admit(int memberRank, int remoteContextId) {
        if (remoteContextId < 2 || remoteContextId > Frames.MAX_CONTEXT) {
            connection.link.fail("its writer gave the context id " + remoteContextId);
        }
        rank = memberRank;
        address(remoteContextId);
    }

    final void bar() {
        barred = true;
        writer.disable();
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

    private void address(int remoteContextId) {
        remoteContext = remoteContextId;
        if (!barred) {
            writer.enable(frameType(Frames.INLINE), connection.outbox.maxInlineLength);
        }
    }

    // A close from another thread sends a write to private pages, whose status then asks for this.
    private void flush() {
        connection.link.flush();
        engine.requireOpen();
    }
}
