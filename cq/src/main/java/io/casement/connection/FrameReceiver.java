package io.casement.connection;

import io.casement.Inbox;
import io.casement.heap.HeapBuffer;
import io.casement.inline.MessageCounter;
import io.casement.inline.ReaderBackoff;
import io.casement.match.MatchContext;
import io.casement.match.Matcher;
import io.casement.match.PostedQueue;
import io.casement.match.Receive;
import io.casement.match.UnexpectedMessage;
import io.casement.monitor.DataPath;
import io.casement.request.AbstractEnvelope;
import io.casement.shm.memory.MappedBuffer;
import io.casement.shm.memory.Span;
import io.casement.shm.ring.HeaderRingReader;
import io.casement.shm.ring.RecordLayout;
import io.casement.shm.ring.RingReader;
import io.casement.shm.ring.RingWriter;
import io.casement.shm.wait.Deadline;
import io.casement.transport.Link;
import org.agrona.CloseHelper;
import org.jspecify.annotations.Nullable;

/**
 * Reads one link's frames. A caller that wants a message tries to take the next frame straight from the ring. It passes
 * any other frame to {@link #dispatch}, which never delivers to a caller. A peer wrote the frames, so each field is
 * read once and checked.
 */
public final class FrameReceiver {
    /** A value of {@link #plainType} that no frame has. */
    public static final int NO_TYPE = -1;

    public final Connection connection;

    /**
     * The type of frame that a poll may give its handler with no further check. Whoever makes a check necessary, such
     * as by posting a receive or queueing a message, sets this to {@link #NO_TYPE}.
     */
    public int plainType = NO_TYPE;

    final InboundTransfers transfers;

    private final Matcher matcher;
    private final PostedQueue posted;
    private final Link link;
    private final HeaderRingReader reader;
    private final RingWriter replies;
    private final boolean isRemote;
    private final ReaderBackoff backoff;
    private final ReceiveWindow[] windows;
    private final MessageCounter received;

    /** Describes a message on its way to the unexpected queue. */
    private final AbstractEnvelope staged = new UnexpectedMessage();

    /** Closed channels, which take the frames of groups that this endpoint has left and return their credit. */
    private final @Nullable Channel[] sinks = new Channel[Frames.TRAFFIC_CLASSES];

    // The current frame: the one that decodeFrame last found.
    private long header;
    private long word;
    private int length;

    FrameReceiver(Connection connection) {
        this.connection = connection;
        matcher = connection.shared.matcher();
        posted = matcher.posted;
        link = connection.link;
        reader = link.reader();
        replies = link.writer();
        isRemote = !link.sharesMemory();
        transfers = new InboundTransfers(connection);
        long limit = connection.shared.state().settings.queueLimit();
        windows = new ReceiveWindow[] {new ReceiveWindow(limit), new ReceiveWindow(limit)};
        received = windows[Frames.USER_CLASS].inline;
        Poller poller = connection.shared.poller();
        backoff = new ReaderBackoff(
                link.peerRingBytes(), Deadline::now, replies::position, () -> poller.hasInputBesides(connection));
    }

    /** Returns the charges of the user's messages that are queued here. */
    public long heldBytes() {
        return windows[Frames.USER_CLASS].held();
    }

    public boolean hasOpenTransfers() {
        return !transfers.isEmpty();
    }

    /** Makes the next frame current. Returns false if there was only padding, or the ring is corrupt. */
    public boolean decodeFrame() {
        long found = reader.peek();
        if (found == RingReader.NOTHING) {
            return false;
        }
        header = found;
        word = reader.word();
        length = messageLength(found);
        return true;
    }

    public long header() {
        return header;
    }

    public int type() {
        return RecordLayout.type(header);
    }

    /** Called after finding the ring empty. Returns true if that has brought in a frame from another host. */
    public boolean onEmpty() {
        reader.idle();
        if (!isRemote) {
            return false;
        }
        link.fill();
        return reader.load() != RingReader.NOTHING;
    }

    /** Called by a reader that has nothing to do, and is likely to answer the next message. */
    public void prefetchReply() {
        replies.prefetchPayload();
    }

    /** Called by a reader that has emptied the ring. In a flood it pauses for some microseconds. */
    public void onCaughtUp() {
        backoff.onCaughtUp(received.messages(), reader.position());
    }

    /** Returns true if the current frame is an inline message or call outside any group, that no receive accepts. */
    public boolean isForHandler() {
        int type = type();
        return ((type & ~Frames.HAS_DATA) == Frames.INLINE || type == (Frames.CALL | Frames.HAS_DATA))
                && length >= 0
                && isUnclaimed(connection.channel, word, Inbox.ANY_TAG);
    }

    /** Returns the header of the next frame, which may be {@link RingReader#NOTHING}, after skipping any padding. */
    public long peek() {
        return reader.peek();
    }

    /**
     * Consumes the frame that {@link #peek} found into a receive, and describes it there. Does nothing and returns
     * false unless it is an inline message with this channel and tag, that no posted receive accepts, and whose length
     * is between {@code minLength} and that of the receive's buffer.
     *
     * @param minLength 0 or more, which also keeps out a frame that lacks its immediate data
     */
    public boolean tryTake(long frame, Channel channel, long tag, long minLength, Receive receive) {
        // In locals before the first store: see MessageWriter.
        HeaderRingReader ring = reader;
        MessageCounter counter = channel.received;
        Span into = receive.into;
        int type = RecordLayout.type(frame);
        if ((type & ~Frames.HAS_DATA) != channel.inlineType) {
            return false;
        }
        long found = ring.word();
        int size = messageLength(frame);
        if (size < minLength || size > into.length() || !isUnclaimed(channel, found, tag)) {
            return false;
        }
        replies.prefetchHeader();
        receive.describe(channel, found, size);
        if (type != channel.inlineType) {
            receive.setData(ring.payloadLong(size));
        }
        ring.copyPayload(into, size);
        counter.add(size);
        ring.advance(frame);
        if (ring.isCheckpointDue()) {
            checkpoint();
        }
        return true;
    }

    /** Tells the sender of the room and the credit that it has gained, if it is time to. */
    public void checkpointIfDue() {
        if (reader.isCheckpointDue()) {
            checkpoint();
        }
    }

    /** Gives the current frame to a posted receive or a transfer, or queues it. A malformed frame fails the link. */
    public void dispatch() {
        connection.shared.state().countWork(1);
        int kind = type() & Frames.KIND_MASK;
        if (kind == Frames.CHUNK) {
            transfers.onChunk((int) word, Frames.attemptOf(word), reader.payload(header));
            consume();
            return;
        }
        Channel channel = channelOfFrame();
        switch (word < 0 ? 0 : kind) {
            case Frames.NOTICE -> {
                consume();
                channel.onNotice(word);
            }
            case Frames.INLINE -> dispatchInline(channel);
            case Frames.RTS -> dispatchRequestToSend(channel);
            case Frames.CALL, Frames.CALL_RTS -> dispatchCall(channel, kind);
            case Frames.HAND_OVER -> dispatchHandOver(channel);
            default -> reject();
        }
    }

    /** Copies an inline message, and gives it to the matcher. The caller counts it, and consumes its frame. */
    public void queueCopy(Channel channel, AbstractEnvelope envelope, MappedBuffer payload) {
        int size = payload.capacity();
        UnexpectedMessage message = hold(channel, Frames.HEADER_CHARGE + size);
        if (message != null) {
            message.describe(envelope);
            message.copy = connection.shared.blocks().take(size);
            message.copy.putBytes(0, payload, 0, size);
            matcher.arrive(message);
        }
    }

    ReceiveWindow window(int trafficClass) {
        return windows[trafficClass];
    }

    /** Sends credit if enough is owed, and sets the reader's next checkpoint before that can be so again. */
    void returnCredit(int trafficClass) {
        ReceiveWindow window = windows[trafficClass];
        long cleared = window.takeCredit();
        if (cleared != ReceiveWindow.NO_CREDIT_DUE && !connection.isLost()) {
            link.sendControl(Frames.CREDIT + trafficClass, cleared);
        }
        reader.checkpointWithin(window.shareOutSlack());
    }

    /** Makes the next frame current, and returns false if there is none. */
    boolean hasFrame() {
        return mayHaveFrame() && decodeFrame();
    }

    /**
     * The half of {@link #hasFrame} that a wait repeats. The JIT profiles each branch once for all callers, so if empty
     * polls went through {@link #decodeFrame} too, it would take decoding for cold and not inline it.
     */
    boolean mayHaveFrame() {
        return reader.load() != RingReader.NOTHING || onEmpty();
    }

    /** Dispatches up to {@code budget} frames, and returns how many. */
    int dispatchAll(int budget) {
        int frames = 0;
        while (frames < budget && hasFrame()) {
            dispatch();
            frames++;
        }
        return frames;
    }

    /** Returns the length of a frame's inline message, which is negative if it lacks its immediate data. */
    private static int messageLength(long frame) {
        return RecordLayout.payloadLength(frame) - ((RecordLayout.type(frame) & Frames.HAS_DATA) == 0 ? 0 : Long.BYTES);
    }

    private boolean isUnclaimed(Channel channel, long tag, long wanted) {
        return tag >= 0 && (tag == wanted || wanted == Inbox.ANY_TAG) && !posted.accepts(channel, tag);
    }

    private boolean hasData() {
        return (type() & Frames.HAS_DATA) != 0;
    }

    private MappedBuffer describe(Channel channel, AbstractEnvelope envelope, MappedBuffer payload) {
        envelope.describe(channel, word, payload.capacity());
        if (hasData()) {
            envelope.takeWord(payload, Frames.isCall(type()));
        }
        return payload;
    }

    private void consume() {
        reader.consume(header);
        checkpointIfDue();
    }

    private void checkpoint() {
        reader.checkpoint();
        returnCredit(Frames.USER_CLASS);
        returnCredit(Frames.LIBRARY_CLASS);
    }

    /** Returns a new message that holds this charge. If the sender has overspent, fails the link and returns null. */
    private @Nullable UnexpectedMessage hold(Channel channel, int charge) {
        ReceiveWindow window = windows[channel.trafficClass];
        if (window.tryHold(charge)) {
            return matcher.newMessage(charge);
        }
        link.fail("its sender has gone past the queue limit of " + window.limit + " bytes");
        return null;
    }

    /** As {@link #hold}, for a buffer that is handed over. */
    private @Nullable UnexpectedMessage holdHeader(Channel channel, long messageLength) {
        windows[channel.trafficClass].countHeader();
        UnexpectedMessage message = hold(channel, Frames.HEADER_CHARGE);
        if (message != null) {
            message.describe(channel, word, messageLength);
        }
        return message;
    }

    private Channel channelOfFrame() {
        int contextId = type() >>> Frames.CONTEXT_SHIFT;
        int trafficClass = Frames.trafficClassOf(contextId);
        Channel channel = connection.channelFor(contextId);
        channel = channel != null ? channel : sinks[trafficClass];
        if (channel == null) {
            MatchContext closed = new MatchContext(trafficClass, null);
            closed.closed = true;
            channel = new Channel(connection, closed, null, false);
            sinks[trafficClass] = channel;
        }
        return channel;
    }

    private void dispatchInline(Channel channel) {
        if (length < 0) {
            reject();
            return;
        }
        boolean taken = false;
        for (Receive receive; !taken && (receive = posted.take(channel, word)) != null; ) {
            taken = receive.fill(describe(channel, receive, reader.payload(header)), null);
        }
        if (!taken) {
            queueCopy(channel, staged, describe(channel, staged, reader.payload(header)));
        }
        channel.received.add(length);
        consume();
    }

    /** A call always goes through the matcher, which fails it if a receive takes it. */
    private void dispatchCall(Channel channel, int kind) {
        if (type() != (kind | Frames.HAS_DATA) || length < 0) {
            reject();
        } else if (kind == Frames.CALL_RTS) {
            dispatchRequestToSend(channel);
        } else {
            queueCopy(channel, staged, describe(channel, staged, reader.payload(header)));
            channel.received.add(length);
            consume();
        }
    }

    private void dispatchRequestToSend(Channel channel) {
        MappedBuffer request = reader.payload(header);
        long announced = request.capacity() == Frames.RTS_BYTES ? request.getLong(Frames.LENGTH) : -1;
        long slot = announced < 0 ? -1 : request.getLong(Frames.RTS_SLOT);
        if (!transfers.isFree(slot)) {
            reject();
            return;
        }
        UnexpectedMessage message = matcher.newMessage(0);
        message.describe(channel, word, announced);
        if (hasData()) {
            message.setWord(request.getLong(Frames.RTS_DATA), Frames.isCall(type()));
        }
        long location = request.getLong(Frames.RTS_LOCATION);
        consume();
        transfers.onRequestToSend((int) slot, location, message);
    }

    private void dispatchHandOver(Channel channel) {
        MappedBuffer handOver = reader.payload(header);
        if (handOver.capacity() != Frames.HAND_OVER_BYTES) {
            reject();
            return;
        }
        long size = handOver.getLong(Frames.LENGTH);
        long offset = handOver.getLong(Frames.HAND_OVER_OFFSET);
        boolean isReturn = handOver.getLong(Frames.HAND_OVER_IS_RETURN) != 0;
        HeapBuffer buffer = isReturn ? connection.loans.takeBack(offset, size) : connection.loans.borrow(offset, size);
        UnexpectedMessage message = buffer == null ? null : holdHeader(channel, size);
        if (message == null) {
            CloseHelper.close(buffer);
            return;
        }
        message.handedOver = buffer;
        connection.counts.addReceived(DataPath.HANDED_OVER, 1, size);
        consume();
        matcher.arrive(message);
    }

    private void reject() {
        link.fail("it holds a malformed frame of type " + type() + ", word " + word + " and length "
                + RecordLayout.payloadLength(header));
    }
}
