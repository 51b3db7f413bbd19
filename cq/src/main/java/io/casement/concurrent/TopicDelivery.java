package io.casement.concurrent;

import io.casement.ConcurrentSubscriber;
import io.casement.Gap;
import io.casement.TopicHandler;
import io.casement.TopicMessage;
import io.casement.shm.memory.MappedBuffer;
import io.casement.topic.LocalSubscriber;
import java.lang.foreign.MemorySegment;
import java.util.concurrent.Executor;
import org.agrona.DirectBuffer;
import org.jspecify.annotations.Nullable;

/** Polls one subscriber for the user's handler, which it runs in place or through a mailbox. */
final class TopicDelivery implements ConcurrentSubscriber, TopicHandler {
    private final SharedEndpoint shared;
    private final LocalSubscriber subscriber;
    private final TopicHandler handler;

    /** Null if the handler runs on the agent's thread. */
    private final @Nullable Mailbox mailbox;

    private volatile boolean closed;

    /** A message on its way to an executor. */
    private final class Copy implements TopicMessage {
        private final MappedBuffer bytes;
        private final long tag;
        private final long incarnation;
        private final long sequence;
        private final long publisher;
        private final String publisherName;
        private boolean isOpen;
        private boolean isDeferred;

        private Copy(TopicMessage original, MappedBuffer bytes) {
            this.bytes = bytes;
            tag = original.tag();
            incarnation = original.incarnation();
            sequence = original.sequence();
            publisher = original.publisher();
            publisherName = original.publisherName();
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
        public DirectBuffer buffer() {
            return bytes();
        }

        @Override
        public MemorySegment segment() {
            return bytes().segment(false);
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
        public long publisher() {
            return publisher;
        }

        @Override
        public String publisherName() {
            return publisherName;
        }

        @Override
        public void defer() {
            bytes();
            isDeferred = true;
        }

        /** Returns false if the handler deferred this. */
        private boolean deliver() {
            isOpen = true;
            isDeferred = false;
            boolean hasReturned = callHandler(this);
            isOpen = false;
            return !hasReturned || !isDeferred;
        }

        private MappedBuffer bytes() {
            if (!isOpen) {
                throw new IllegalStateException(
                        "A message is valid only until its handler returns. Copy it to keep it");
            }
            return bytes;
        }
    }

    TopicDelivery(
            SharedEndpoint shared, LocalSubscriber subscriber, TopicHandler handler, @Nullable Executor executor) {
        this.shared = shared;
        this.subscriber = subscriber;
        this.handler = handler;
        mailbox = executor == null ? null : new Mailbox(shared, executor);
    }

    @Override
    public String topic() {
        return subscriber.topic();
    }

    @Override
    public boolean isOpen() {
        return !closed && !shared.isStopping();
    }

    @Override
    public void close() {
        if (mailbox != null) {
            mailbox.close();
        }
        stopReading();
    }

    @Override
    public String toString() {
        return subscriber.toString();
    }

    /** Returns the number of messages consumed. For the agent. */
    int poll(boolean isAboutToPark) {
        if (closed || (mailbox != null && mailbox.isFull())) {
            return 0;
        }
        try {
            if (isAboutToPark) {
                subscriber.requestWakeUp();
            }
            int count = subscriber.poll(this);
            if (count == 0 && isAboutToPark && subscriber.isReady()) {
                // The handler has deferred a message.
                shared.lookAgainWithin(Mailbox.RETRY_NANOS);
            }
            return count;
        } catch (RuntimeException e) {
            shared.report("The " + subscriber + " has ended", e);
            stopReading();
            return 0;
        }
    }

    @Override
    public void onMessage(TopicMessage message) {
        if (mailbox == null) {
            callHandler(message);
        } else if (mailbox.isFull()) {
            message.defer();
        } else {
            MappedBuffer bytes = mailbox.copyOf(message.buffer());
            // An evicted subscriber's message may have changed during the copy. Its poll is about to throw.
            if (subscriber.isEvicted()) {
                shared.copies.give(bytes);
            } else {
                mailbox.add(new Copy(message, bytes)::deliver, bytes);
            }
        }
    }

    @Override
    public void onGap(Gap gap) {
        Mailbox.report(shared, mailbox, () -> handler.onGap(gap));
    }

    @Override
    public void onPublisherJoined(long incarnation, String name) {
        Mailbox.report(shared, mailbox, () -> handler.onPublisherJoined(incarnation, name));
    }

    @Override
    public void onPublisherClosed(long incarnation) {
        Mailbox.report(shared, mailbox, () -> handler.onPublisherClosed(incarnation));
    }

    @Override
    public void onPublisherLost(long incarnation) {
        Mailbox.report(shared, mailbox, () -> handler.onPublisherLost(incarnation));
    }

    /** Under the lock, so that a handler on the agent's thread never reads a log that is being closed. */
    private void stopReading() {
        try (var _ = shared.lock.acquire()) {
            closed = true;
            subscriber.close();
        }
    }

    /** Returns false if the handler threw. */
    private boolean callHandler(TopicMessage message) {
        try {
            handler.onMessage(message);
            return true;
        } catch (Throwable thrown) {
            shared.report("The handler of the topic " + topic() + " threw", thrown);
            return false;
        }
    }
}
