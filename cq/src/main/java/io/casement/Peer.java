package io.casement;

import io.casement.engine.Route;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import org.agrona.DirectBuffer;
import org.jspecify.annotations.Nullable;

/**
 * One life of another endpoint. Safe to keep: a restarted process is a new {@code Peer} under the old name. What a lost
 * peer had sent can still be received. For its endpoint's thread.
 *
 * <p>Tags are zero or more. Messages to one peer leave in the order of the calls, whichever calls they are.
 *
 * <p>Between hosts, a large or synchronous send that is given up waits for the receiver's word on whether it has it:
 * one round trip, or up to {@link Settings#peerTimeout()} if the receiver's process has stopped.
 */
public sealed interface Peer extends Inbox permits Route {
    /** The name that the peer opened its endpoint with, which stays readable after it is lost. */
    String name();

    /**
     * False once the peer is known to have closed or died. On one host a pause of any length is not death. Between
     * hosts, one that outlasts {@link Settings#peerTimeout()} is.
     */
    boolean isAlive();

    /** Whether this peer is reached over shared memory, and not over the fabric. */
    boolean sharesMemory();

    /** The longest message that is sent without waiting for its receiver, and the longest claim. */
    long maxInlineLength();

    /**
     * Sends a message. The payload is reusable on return. Up to {@link #maxInlineLength()} this waits only for room;
     * above it, until the receiver has the last byte. In a {@link MessageHandler} it never waits: what cannot go at
     * once is copied to a backlog, which later calls send.
     *
     * @throws IllegalStateException if a claim is open, if the backlog is full, or if this is a send to oneself that
     *     could never end
     */
    default void send(long tag, MemorySegment payload) {
        send(tag, payload, 0, payload.byteSize());
    }

    /** Sends part of a segment. */
    void send(long tag, MemorySegment payload, long offset, long length);

    /** Sends part of a buffer. */
    void send(long tag, DirectBuffer payload, int offset, int length);

    /** Sends, or gives false if that takes too long, in which case the receiver gets nothing. */
    boolean send(long tag, MemorySegment payload, Duration timeout);

    /** Sends with a word of immediate data, which the receiver reads from {@link Envelope#data()}. */
    void sendWithData(long tag, long data, MemorySegment payload);

    /** Sends, and whatever the length waits until the receiver has taken the message. */
    void sendSynchronous(long tag, MemorySegment payload);

    /**
     * Sends to this peer while receiving from {@code source}, so that a cycle of such calls cannot deadlock. If the
     * send fails after the receive has ended, {@code into} holds that message. To handle the two apart, or with a
     * timeout, start them as requests.
     */
    Envelope sendReceive(long sendTag, MemorySegment payload, Inbox source, long receiveTag, MemorySegment into);

    /** Sends up to {@link #maxInlineLength()} bytes if that needs no waiting. */
    default SendStatus trySend(long tag, MemorySegment payload) {
        return trySend(tag, payload, 0, payload.byteSize());
    }

    /** Tries to send part of a segment. */
    SendStatus trySend(long tag, MemorySegment payload, long offset, long length);

    /** Tries to send part of a buffer. */
    SendStatus trySend(long tag, DirectBuffer payload, int offset, int length);

    /** Waits for room for a message of up to {@link #maxInlineLength()} bytes, to be written in place. */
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
     * Starts a send of any length. The payload belongs to the library until the request completes, but one that is part
     * of the message being handled is copied.
     *
     * @return a request of the endpoint's {@link CompletionQueue}
     */
    default long startSend(long tag, MemorySegment payload) {
        return startSend(tag, payload, 0, payload.byteSize());
    }

    /** Starts to send part of a segment. */
    long startSend(long tag, MemorySegment payload, long offset, long length);

    /** Starts to send part of a buffer. */
    long startSend(long tag, DirectBuffer payload, int offset, int length);

    /** Starts a {@link #sendWithData}. */
    long startSendWithData(long tag, long data, MemorySegment payload);

    /** Starts a {@link #sendSynchronous}. */
    long startSendSynchronous(long tag, MemorySegment payload);

    /**
     * Gives a buffer to this peer as a message, waiting only for room for its header. Nothing is copied if this
     * endpoint allocated the buffer, or this peer did; a third party's is copied once. On return the buffer is no
     * longer the caller's. If this throws, it still is. To another host the bytes are copied, and more than {@link
     * #maxInlineLength()} go as a started send does, which waits for no room: the heap's size bounds them.
     */
    void handOver(long tag, SharedBuffer buffer);

    /** Hands over, or gives false and leaves the buffer with the caller if there is no room in time. */
    boolean handOver(long tag, SharedBuffer buffer, Duration timeout);

    /** Hands over if that needs no waiting. The buffer is still the caller's unless the result is OK. */
    SendStatus tryHandOver(long tag, SharedBuffer buffer);

    /**
     * Bytes on their way to this peer that it has not yet read: in the ring, where each message takes whole cache
     * lines, and waiting here to enter it. Allocates nothing.
     */
    long sendBacklog();

    /** Bytes of this peer's {@link Settings#queueLimit()} that its unreceived messages take up. Allocates nothing. */
    long receiveBacklog();

    /**
     * Evicts the peer: each side now sees the other as lost. Messages already in the rings, either way, can still be
     * received; a handler's backlog, and a message that the peer sends at that very moment or that is still crossing
     * from another host, cannot. Either side may connect again, and gets a new {@code Peer}.
     */
    void close();
}
