package io.casement.peer;

import static java.util.Objects.requireNonNull;

import io.casement.MessageHandler;
import io.casement.connection.Connection;
import io.casement.connection.FrameReceiver;
import io.casement.connection.Frames;
import io.casement.inline.MessageCounter;
import io.casement.match.PostedQueue;
import io.casement.progress.EndpointState;
import io.casement.shm.memory.MappedBuffer;
import io.casement.shm.memory.Span;
import io.casement.shm.ring.HeaderRingReader;
import io.casement.shm.ring.RingReader;
import io.casement.shm.ring.RingWriter;

/** One link's part in a poll. It gives the handler messages where they lie in the ring, and dispatches other frames. */
final class InPlaceReader {
    final PeerEvents events;

    private final EndpointState state;
    private final Dispatcher dispatcher;
    private final PostedQueue posted;
    private final Connection connection;
    private final FrameReceiver receiver;
    private final HeaderRingReader reader;
    private final RingWriter replies;
    private final MessageCounter received;
    private final PolledMessage message;

    InPlaceReader(Messaging messaging, PeerEvents events) {
        this.events = events;
        state = messaging.state;
        dispatcher = messaging.dispatcher;
        posted = messaging.matcher.posted;
        connection = events.connection;
        receiver = connection.receiver;
        reader = connection.reader;
        replies = connection.sendQueue.writer;
        received = connection.channel.received;
        message = new PolledMessage(state.guard, messaging.heap);
        message.describe(connection.channel, 0, 0);
        message.pointAt(reader.payload(), null);
    }

    static InPlaceReader of(Connection connection) {
        return (InPlaceReader) requireNonNull(connection.attachment);
    }

    /** Returns true if these bytes are part of a message from this ring that the handler is reading. */
    boolean isHandling(Span bytes) {
        return message.holds(bytes);
    }

    /** Delivers messages, within the dispatcher's budget. */
    void poll(MessageHandler handler) {
        long header = reader.load();
        if (header == RingReader.NOTHING && !receiver.onEmpty()) {
            receiver.prefetchReply();
        } else if (header == RingReader.NOTHING
                || dispatcher.budget == 0
                || !deliverRun(handler, header, receiver.plainType)) {
            dispatchFrames(handler);
        }
    }

    /** Dispatches frames, and starts a run whenever the next is a message for the handler. */
    private void dispatchFrames(MessageHandler handler) {
        int dispatched = 0;
        while (reader.load() != RingReader.NOTHING && receiver.decodeFrame()) {
            boolean isMessage = receiver.isForHandler();
            if (isMessage && dispatcher.mayDeliverInPlace(events)) {
                receiver.plainType = isPlain() ? receiver.type() : FrameReceiver.NO_TYPE;
                if (deliverRun(handler, receiver.header(), receiver.type())) {
                    break;
                }
            } else if (dispatched == state.progressLimit || (isMessage && dispatcher.isDrainingQueueOf(events))) {
                break;
            } else {
                receiver.dispatch();
                dispatched++;
            }
        }
    }

    /** Returns true if every later frame of the current one's type is for the handler too, until something changes. */
    private boolean isPlain() {
        int type = receiver.type();
        return (type == Frames.INLINE || Frames.isCall(type))
                && posted.isEmpty()
                && !connection.sendQueue.backlog.isCongested();
    }

    /**
     * Gives the handler the first frame if it has this type, and then the plain frames that follow.
     *
     * @return true if that has emptied the ring or spent the budget
     */
    private boolean deliverRun(MessageHandler handler, long first, int firstType) {
        // In locals before the first store: see MessageWriter.
        Dispatcher poll = dispatcher;
        EndpointState endpoint = state;
        FrameReceiver frames = receiver;
        HeaderRingReader ring = reader;
        PolledMessage view = message;
        MappedBuffer payload = ring.payload();
        MessageCounter counter = received;
        long header = first;
        replies.prefetchHeader();
        endpoint.inHandler = true;
        view.open();
        try {
            for (int type = firstType; ring.isRecord(header, type); type = frames.plainType) {
                long tag = ring.word();
                int length = ring.point(payload, header);
                if (tag < 0 || (type != Frames.INLINE && length < Long.BYTES)) {
                    break;
                }
                view.tag = tag;
                view.length = length;
                counter.add(type == Frames.INLINE ? length : view.takeWord(payload, Frames.isCall(type)));
                poll.budget--;
                try {
                    view.deliverTo(handler);
                } finally {
                    // Not before: a handler that waits may poll this ring, which would report the message as read.
                    ring.advance(header);
                }
                if (poll.budget == 0 || !view.isUndecided() || ring.isCheckpointDue()) {
                    break;
                }
                header = ring.load();
            }
        } finally {
            endpoint.inHandler = false;
            if (!view.isUndecided() || ring.isCheckpointDue() || view.hasData) {
                settleLastMessage();
            }
            view.close();
            payload.resize(0);
        }
        if (endpoint.isClosed()) {
            throw poll.closedDuringHandler();
        }
        if (header == RingReader.NOTHING) {
            frames.onCaughtUp();
            return true;
        }
        return poll.budget == 0;
    }

    private void settleLastMessage() {
        if (message.isDeferred()) {
            dispatcher.budget++;
            dispatcher.onDeferred(events);
        }
        if (!state.isClosed()) {
            if (message.isDeferred()) {
                receiver.queueCopy(connection.channel, message, reader.payload());
            }
            receiver.checkpointIfDue();
        }
        message.describe(connection.channel, 0, 0);
    }
}
