package io.casement;

import io.casement.topic.AbstractSubscriber;
import io.casement.topic.Topics;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * A reader of a topic. It outlasts the topic's publisher, and goes on with the next. For its endpoint's thread, except
 * {@link #close}, and valid until it or the endpoint closes. To wait for several, or for messages too, use {@link
 * Endpoint#awaitInput}.
 */
public sealed interface Subscriber extends AutoCloseable permits AbstractSubscriber {
    /**
     * Waits for a topic to exist, and subscribes to it. Up to 255 subscribers may be open at once.
     *
     * @throws WaitTimeoutException if there is none in time
     * @throws PositionNotFoundException if {@code from} is no longer in the log, or not yet
     */
    static Subscriber open(Endpoint endpoint, String topic, Position from, Delivery delivery, Duration timeout) {
        return Topics.of(endpoint).subscribe(topic, from, delivery, timeout);
    }

    /** As {@link #open}, but gives null until the background thread has opened the log. Call it again later. */
    static @Nullable Subscriber tryOpen(Endpoint endpoint, String topic, Position from, Delivery delivery) {
        return Topics.of(endpoint).trySubscribe(topic, from, delivery);
    }

    /** The topic's name. */
    String topic();

    /**
     * Where the next message is, unless a gap or another publisher comes first. Starting there goes on where this
     * stopped.
     */
    Position position();

    /** Polls for as many messages as {@link Settings#progressLimit()}. */
    int poll(TopicHandler handler);

    /**
     * Gives the handler up to {@code limit} messages, and the news between them. Never waits, though in a flood of
     * millions of messages a second it may spin for some microseconds to let the publisher get ahead.
     *
     * @return how many messages the handler consumed
     * @throws IllegalStateException if this subscriber has been evicted. If that was during the handler, the message
     *     may have changed under it
     */
    int poll(TopicHandler handler, int limit);

    /** As {@link #poll(TopicHandler, int)}, but waits up to {@code timeout} for a message or other news. */
    int poll(TopicHandler handler, int limit, Duration timeout);

    /** Whether the publisher has evicted this subscriber. To go on, open another. */
    boolean isEvicted();

    /** Stops reading, and stops holding the publisher back. From any thread. Twice does nothing. */
    @Override
    void close();
}
