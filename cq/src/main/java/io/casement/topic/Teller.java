package io.casement.topic;

import static java.util.Objects.requireNonNull;

import io.casement.Gap;
import io.casement.TopicHandler;
import io.casement.TopicMessage;
import io.casement.shm.memory.MappedBuffer;
import io.casement.util.PollLimit;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/**
 * Calls a topic's handler, and keeps its news in order: joined, messages, lost, and the successor's joined. A reader
 * that passes from a journal to the live topic keeps one, so that nothing is told twice.
 */
public final class Teller {
    private final View view = new View();
    private long incarnation;
    private boolean lossTold = true;
    private boolean inHandler;
    private long newsTold;

    /** The one message object, pointed at each in turn. */
    public static final class View implements TopicMessage {
        private @Nullable MappedBuffer payload;
        private long incarnation;
        private long sequence;
        private long tag;
        private boolean open;
        private boolean deferred;

        private View() {}

        /** False if the handler deferred the message, which must end the run. */
        boolean deliver(TopicHandler handler, long messageSequence, long messageTag) {
            sequence = messageSequence;
            tag = messageTag;
            handler.onMessage(this);
            return !deferred;
        }

        @Override
        public long tag() {
            return tag;
        }

        @Override
        public long length() {
            return buffer().capacity();
        }

        @Override
        public MappedBuffer buffer() {
            MappedBuffer bytes = payload;
            if (!open || bytes == null) {
                throw new IllegalStateException(
                        "A message is valid only until its handler returns. Copy it to keep it");
            }
            return bytes;
        }

        @Override
        public MemorySegment segment() {
            return buffer().segment(false);
        }

        @Override
        public long incarnation() {
            return incarnation;
        }

        @Override
        public long sequence() {
            return sequence;
        }

        @Override
        public void defer() {
            buffer();
            deferred = true;
        }
    }

    /** Makes the checks that come before every poll. */
    public void requirePollable(TopicHandler handler, int limit) {
        requireNonNull(handler);
        if (inHandler) {
            throw new IllegalStateException("A topic's handler may not poll the reader that called it");
        }
        PollLimit.requireValid(limit);
    }

    /** A running total of all that has been told but messages, deferrals included. */
    public long newsTold() {
        return newsTold;
    }

    /** Whether this publisher is the last that was said to have joined. */
    public boolean hasJoined(long publisher) {
        return incarnation == publisher;
    }

    public boolean isLossTold() {
        return lossTold;
    }

    /** Says that a publisher has joined, after the loss of the one before. Tells neither twice. */
    public void tellJoined(TopicHandler handler, long publisher) {
        if (incarnation != publisher) {
            tellLost(handler);
            incarnation = publisher;
            lossTold = false;
            tell(() -> handler.onPublisherJoined(publisher));
        }
    }

    public void tellLost(TopicHandler handler) {
        if (!lossTold) {
            lossTold = true;
            tell(() -> handler.onPublisherLost(incarnation));
        }
    }

    public void tellGap(TopicHandler handler, Gap gap) {
        tell(() -> handler.onGap(gap));
    }

    /** Gives a message of the publisher that joined last. False if the handler deferred it. */
    public boolean tellMessage(TopicHandler handler, long sequence, long tag, MappedBuffer payload) {
        try {
            return beginRun(payload).deliver(handler, sequence, tag);
        } finally {
            endRun();
        }
    }

    /** Makes ready for messages that will each be in this view in turn. */
    @SuppressWarnings("ReferenceEquality")
    View beginRun(MappedBuffer payload) {
        if (view.payload != payload) {
            view.payload = payload;
        }
        view.incarnation = incarnation;
        view.open = true;
        inHandler = true;
        return view;
    }

    void endRun() {
        inHandler = false;
        view.open = false;
        if (view.deferred) {
            view.deferred = false;
            newsTold++;
        }
    }

    private void tell(Runnable call) {
        newsTold++;
        inHandler = true;
        try {
            call.run();
        } finally {
            inHandler = false;
        }
    }
}
