package io.casement.connection;

import static java.util.Objects.requireNonNullElse;

import io.casement.Group;
import io.casement.Peer;
import io.casement.PeerLostException;
import io.casement.inline.MessageCounter;
import io.casement.inline.MessageWriter;
import io.casement.match.MatchContext;
import io.casement.match.Matcher;
import io.casement.match.Source;
import io.casement.monitor.EndpointMetric;
import io.casement.progress.EndpointState;
import io.casement.shm.memory.Span;
import org.jspecify.annotations.Nullable;

/** One connection in one context: a source of messages, and a destination for them. */
public final class Channel extends Source {
    /** The group that a channel's context belongs to. */
    public interface Listener {
        /** Called for a word that the peer passed to {@link SendQueue#sendNotice}. */
        void onNotice(Channel from, long word);

        /** Called when the channel's link has been lost. */
        void onGone(Channel channel);
    }

    public final Connection connection;
    public final FrameReceiver receiver;
    public final MessageWriter writer;

    /** The inline messages that have left the ring, in all the channels of this traffic class. */
    public final MessageCounter received;

    final int trafficClass;

    /** The type of the frames in which this channel's inline messages come. */
    final int inlineType;

    private final EndpointState state;
    private final ReceiveWindow window;
    private final @Nullable Listener group;
    private final boolean isNullRank;
    private final Peer peer;
    private int rank = Group.NO_RANK;

    /** The peer's own id for this context. */
    private int remoteContext;

    private boolean revoked;
    private boolean left;

    Channel(Connection connection, MatchContext context, @Nullable Listener group, boolean isNullRank) {
        super(context);
        this.connection = connection;
        this.group = group;
        this.isNullRank = isNullRank;
        state = connection.shared.state();
        receiver = connection.receiver;
        trafficClass = Frames.trafficClassOf(context.id);
        window = receiver.window(trafficClass);
        received = window.inline;
        inlineType = context.id << Frames.CONTEXT_SHIFT | Frames.INLINE;
        SendQueue queue = connection.sendQueue;
        writer = new MessageWriter(
                state.guard, queue.writer, queue.window(trafficClass).inline, connection.link.peerName(), this::flush);
        revoked = isNullRank;
        address(context.id);
        peer = connection.listener.newPeer(this);
    }

    @Override
    public Peer peer() {
        return peer;
    }

    @Override
    public int rank() {
        return rank;
    }

    @Override
    public String name() {
        return isNullRank ? "nobody" : connection.link.peerName();
    }

    @Override
    public PeerLostException lost() {
        state.requireOpen();
        String who = rank == Group.NO_RANK ? "The peer " + name() : "Rank " + rank + " (" + name() + ")";
        // Another member can report a loss before it has been seen here.
        String what = left ? "has left the group" : isAlive() ? "has been lost" : connection.link.endReason();
        return new PeerLostException(peer, who + " " + what);
    }

    @Override
    public boolean isGone() {
        return connection.isLost() || left;
    }

    @Override
    public boolean isNullRank() {
        return isNullRank;
    }

    public boolean isAlive() {
        watch();
        return !connection.link.isEnded() && !left;
    }

    /** Gives the peer its rank in the group, and notes the id by which the peer knows this context. */
    public void admit(int memberRank, int remoteContextId) {
        if (remoteContextId < Matcher.FIRST_GROUP_CONTEXT || remoteContextId > Frames.MAX_CONTEXT) {
            connection.link.fail("its writer gave the context id " + remoteContextId);
        }
        rank = memberRank;
        address(remoteContextId);
    }

    /** Refuses all further sends, because the group is closed or broken, or does not include this peer. */
    public void revoke() {
        revoked = true;
        writer.disable();
    }

    /** Returns true after {@link #revoke}, and always for the null rank. */
    public boolean isRevoked() {
        return revoked;
    }

    public void markLeft() {
        left = true;
    }

    /** Returns true if the peer has said that it has closed the group. */
    public boolean hasLeft() {
        return left;
    }

    /** Returns the peer whose loss stops a send on this channel. In a group it may be another member. */
    public Source causeOfLoss() {
        return requireNonNullElse(context.lossAffecting(this), this);
    }

    /** Makes room for an inline message, if that is possible at once. No claim may be open. */
    public boolean tryReserve(long length) {
        SendQueue queue = connection.sendQueue;
        return !revoked
                && length >= 0
                && length <= queue.maxInlineLength
                && (queue.tryReserve(this, (int) length)
                        || (connection.catchUp() > 0 && queue.tryReserve(this, (int) length)));
    }

    /** Writes a message with a valid tag straight into the ring. Returns false if it is too long, or must wait. */
    public boolean tryWrite(long tag, Span payload) {
        boolean hasRoom =
                writer.hasRoom(tag, payload.length()) || (!connection.hasClaim() && tryReserve(payload.length()));
        if (hasRoom) {
            writer.write(tag, payload);
        }
        return hasRoom;
    }

    /** Writes a call straight into the ring, if the writer has room with no further check. */
    public boolean tryWriteCall(long tag, long callId, Span question) {
        boolean hasRoom = writer.hasRoom(tag, question.length() + Long.BYTES);
        if (hasRoom) {
            writer.writeWithWord(Frames.CALL | Frames.HAS_DATA, tag, question, callId);
        }
        return hasRoom;
    }

    @Override
    protected void watch() {
        connection.link.use();
    }

    @Override
    @SuppressWarnings("ReferenceEquality")
    protected void onQueued() {
        if (this == connection.channel) {
            connection.listener.onMessageQueued(connection);
        } else if (context == connection.shared.matcher().replyContext) {
            state.counts.add(EndpointMetric.REPLIES_DROPPED, 1);
            connection.shared.matcher().discardMessages(this);
        }
    }

    @Override
    protected void onCallConsumed(long callId) {
        connection.replies().fail(callId, "it was received or discarded, and only a poll's handler can reply");
    }

    @Override
    protected void onFreed(int charge) {
        if (window.release(charge)) {
            receiver.returnCredit(trafficClass);
        }
    }

    int frameType(int kind) {
        return remoteContext << Frames.CONTEXT_SHIFT | kind;
    }

    void onNotice(long word) {
        if (group != null) {
            group.onNotice(this, word);
        }
    }

    void onLinkLost() {
        if (group == null) {
            connection.shared.matcher().failDoomedReceives(context, this);
        } else if (trafficClass == Frames.USER_CLASS) {
            group.onGone(this);
        }
    }

    private void address(int remoteContextId) {
        remoteContext = remoteContextId;
        if (!revoked) {
            writer.enable(frameType(Frames.INLINE), connection.sendQueue.maxInlineLength);
        }
    }

    // A close from another thread redirects writes to private pages, whose status word then leads here.
    private void flush() {
        connection.link.flush();
        state.requireOpen();
    }
}
