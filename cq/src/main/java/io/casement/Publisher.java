package io.casement;

import io.casement.topic.LocalPublisher;
import io.casement.topic.Topics;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.List;
import org.agrona.DirectBuffer;
import org.jspecify.annotations.Nullable;

/**
 * The one writer of a topic: a log in shared memory that any endpoint of the domain on this host may subscribe to. A
 * message is written once, however many read it. For its endpoint's thread, except {@link #close}, and valid
 * until it or the endpoint closes.
 *
 * <p>Tags are zero or more, and mean nothing to the library. Only a lossless subscriber can make a call wait.
 */
public sealed interface Publisher extends AutoCloseable permits LocalPublisher {
    /**
     * Becomes a topic's publisher. If subscribers of an earlier one still have the log open, this goes on in that log,
     * whatever its size, and they hear of the change in order.
     *
     * @param logSize a power of two from 4 KiB to 16 GiB. A message takes 16 bytes more than its length, rounded up to
     *     64
     * @throws IllegalStateException if the topic has a live publisher
     * @throws java.io.UncheckedIOException if the shared file system has no room
     */
    static Publisher open(Endpoint endpoint, String topic, long logSize) {
        return Topics.of(endpoint).publish(topic, logSize);
    }

    /** The topic's name. */
    String topic();

    /** The longest message: a thirty-second of the log, and at most 8 MiB. */
    long maxLength();

    /** Where the next message will be. */
    Position position();

    /** The sequence number of {@link #position}, without allocating. */
    long sequence();

    /**
     * Publishes a copy of the payload, once there is room.
     *
     * @throws IllegalStateException if a claim is open, or if only a subscriber of this same endpoint could make room
     */
    default void send(long tag, MemorySegment payload) {
        send(tag, payload, 0, payload.byteSize());
    }

    /** Publishes part of a segment. */
    void send(long tag, MemorySegment payload, long offset, long length);

    /** Publishes part of a buffer. */
    void send(long tag, DirectBuffer payload, int offset, int length);

    /** Publishes, or gives false if there is no room in time. */
    boolean send(long tag, MemorySegment payload, Duration timeout);

    /** Publishes if that needs no waiting. The result is never {@link SendStatus#PEER_LOST}. */
    default SendStatus trySend(long tag, MemorySegment payload) {
        return trySend(tag, payload, 0, payload.byteSize());
    }

    /** Tries to publish part of a segment. */
    SendStatus trySend(long tag, MemorySegment payload, long offset, long length);

    /** Tries to publish part of a buffer. */
    SendStatus trySend(long tag, DirectBuffer payload, int offset, int length);

    /** Waits for room for a message, to be written in place. Its bytes are aligned to 16. */
    Claim claim(long tag, long length);

    /** Claims, or gives null if there is no room in time. */
    @Nullable
    Claim claim(long tag, long length, Duration timeout);

    /** Claims if that needs no waiting. After {@link SendStatus#OK}, fill and commit {@link #currentClaim()}. */
    SendStatus tryClaim(long tag, long length);

    /**
     * The claim that is open.
     *
     * @throws IllegalStateException if there is none
     */
    Claim currentClaim();

    /**
     * One for each live subscriber that has not been evicted. The list is a snapshot, and makes a system call for each.
     */
    List<Subscription> subscriptions();

    /**
     * The sequence number past the last of this publisher's messages that a recorder has put in a journal. Any before
     * it that the journal lacks are a gap there. Allocates nothing.
     */
    long recorded();

    /** Ends this publisher, from any thread. Subscribers still get all that it committed. Twice does nothing. */
    @Override
    void close();
}
