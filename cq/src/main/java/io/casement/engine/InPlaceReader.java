package io.casement.engine;

import io.casement.Inbox;
import io.casement.MessageHandler;
import io.casement.inline.Tally;
import io.casement.shm.memory.MappedBuffer;
import io.casement.shm.memory.Span;
import io.casement.shm.ring.HeaderRingReader;
import io.casement.shm.ring.RingReader;
import io.casement.shm.ring.RingWriter;

/** One link's part in a poll: it gives the handler that peer's messages where they lie, and dispatches other frames. */
final class InPlaceReader {
    private static final int NO_TYPE = -1;

    private final Engine engine;
    private final Dispatcher dispatcher;
    private final Connection connection;
    private final Inflow inflow;
    private final HeaderRingReader reader;
    private final RingWriter replies;
    private final Tally received;
    private final PolledMessage message;

    /** The type of frame that may go to the handler with no further question. Whatever raises one spoils it. */
    private int plainType = NO_TYPE;

    InPlaceReader(Connection connection) {
        this.connection = connection;
        engine = connection.engine;
        dispatcher = engine.dispatcher;
        inflow = connection.inflow;
        reader = connection.reader;
        replies = connection.outbox.writer;
        received = connection.route.account.inline;
        message = new PolledMessage(engine);
        message.describe(connection.route, 0, 0);
        message.pointAt(reader.payload(), null);
    }

    /** For when the peer's next message may not be the handler's to take in place. */
    void askEachTime() {
        plainType = NO_TYPE;
    }

    /** Whether these bytes are part of a message that the handler has from this link just now. */
    boolean isHandling(Span bytes) {
        return message.holds(bytes);
    }

    /** Spends some of the dispatcher's budget. Gives how many frames were not for the handler. */
    int poll(MessageHandler handler) {
        long header = reader.load();
        if (header == RingReader.NOTHING && !inflow.onEmptyLook()) {
            inflow.prepareReply();
            return 0;
        }
        boolean done = header != RingReader.NOTHING && dispatcher.budget > 0 && handleRun(handler, header, plainType);
        return done ? 0 : dispatchBatch(handler);
    }

    /** Dispatches frames, and starts a run whenever the next is a message for the handler. */
    private int dispatchBatch(MessageHandler handler) {
        int dispatched = 0;
        while (reader.load() != RingReader.NOTHING && inflow.decodeFrame()) {
            boolean isMessage = inflow.isMessage(connection.route, Inbox.ANY_TAG);
            if (isMessage && dispatcher.takesInPlace(connection)) {
                plainType = isPlain() ? Frames.INLINE : NO_TYPE;
                if (handleRun(handler, inflow.header(), inflow.type())) {
                    break;
                }
            } else if (dispatched == engine.progressLimit() || (isMessage && dispatcher.isCatchingUpWith(connection))) {
                break;
            } else {
                inflow.dispatch();
                dispatched++;
            }
        }
        return dispatched;
    }

    /** Whether every later frame of the same type as this one will be the handler's too, until something changes. */
    private boolean isPlain() {
        return inflow.type() == Frames.INLINE
                && engine.matcher.posted.isEmpty()
                && !connection.outbox.backlog.isCongested();
    }

    /**
     * Gives the handler a frame if it is of this type, and then the plain ones that follow.
     *
     * @return true if that has emptied the ring or spent the budget
     */
    private boolean handleRun(MessageHandler handler, long first, int firstType) {
        // In locals before the first store: see MessageWriter.
        Dispatcher poll = dispatcher;
        HeaderRingReader ring = reader;
        PolledMessage view = message;
        MappedBuffer payload = ring.payload();
        Tally tally = received;
        long header = first;
        replies.prefetchHeader();
        poll.inHandler = true;
        view.open();
        try {
            for (int type = firstType; ring.isRecord(header, type); type = plainType) {
                long tag = ring.word();
                if (tag < 0) {
                    break;
                }
                int length = ring.point(payload, header);
                view.tag = tag;
                view.length = length;
                tally.add(type == Frames.INLINE ? length : view.takeData(payload));
                poll.budget--;
                try {
                    view.deliverTo(handler);
                } finally {
                    // Not before: a handler that waits may look at this ring, and would report the message as read.
                    ring.advance(header);
                }
                if (poll.budget == 0 || !view.isUndecided() || ring.isCheckpointDue()) {
                    break;
                }
                header = ring.load();
            }
        } finally {
            poll.inHandler = false;
            if (!view.isUndecided() || ring.isCheckpointDue() || view.hasData) {
                settleLastMessage();
            }
            view.close();
            payload.resize(0);
        }
        poll.requireStillOpen();
        if (header == RingReader.NOTHING) {
            inflow.onCaughtUp();
            return true;
        }
        return poll.budget == 0;
    }

    private void settleLastMessage() {
        if (message.isDeferred()) {
            dispatcher.budget++;
            dispatcher.noteDeferral(connection);
        }
        if (!engine.isClosed()) {
            if (message.isDeferred()) {
                inflow.stage(message, reader.payload());
            }
            inflow.settle();
        }
        message.describe(connection.route, 0, 0);
    }
}
