package io.casement;

import io.casement.engine.AbstractInbox;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import org.agrona.MutableDirectBuffer;
import org.jspecify.annotations.Nullable;

/**
 * Somewhere to receive from: one {@link Peer}, or any source of an {@link Endpoint} or a {@link Group}. For its
 * endpoint's thread.
 *
 * <p>Matching is MPI's. Two messages from one sender that fit one receive match in the order sent, and two receives
 * that fit one message match in the order made. A returned {@link Envelope} lasts until the next receive or probe on
 * the same object. None of these calls may be made from a {@link MessageHandler}.
 */
public sealed interface Inbox permits Endpoint, Peer, Group, AbstractInbox {
    /** Matches every tag. */
    long ANY_TAG = -1;

    /**
     * Waits for a message and copies it to the start of {@code into}.
     *
     * @throws MessageTooLongException if it does not fit. It stays, to be received again or discarded
     */
    default Envelope receive(long tag, MemorySegment into) {
        return receive(tag, into, 0, into.byteSize());
    }

    /** Receives into part of a segment. */
    Envelope receive(long tag, MemorySegment into, long offset, long length);

    /** Receives into part of a buffer. */
    Envelope receive(long tag, MutableDirectBuffer into, int offset, int length);

    /**
     * Receives, or gives null if no message comes in time. A large message that has begun to arrive is waited for as
     * long as it keeps coming; if it stalls it goes back in the queue, and {@code into} may hold part of it.
     */
    @Nullable
    Envelope receive(long tag, MemorySegment into, Duration timeout);

    /** Waits for a message and describes it, without taking it. The same receive would get this message. */
    Envelope probe(long tag);

    /** Probes, or gives null if no message comes in time. */
    @Nullable
    Envelope probe(long tag, Duration timeout);

    /** Probes without waiting. Gives null if there is no such message, even when the peer is lost. */
    @Nullable
    Envelope tryProbe(long tag);

    /** Waits for a message and sets it aside, so that nothing else can match it: MPI's matched probe. */
    Reservation reserve(long tag);

    /** Reserves, or gives null if no message comes in time. */
    @Nullable
    Reservation reserve(long tag, Duration timeout);

    /** Reserves without waiting. Gives null if there is no such message, even when the peer is lost. */
    @Nullable
    Reservation tryReserve(long tag);

    /**
     * Starts a receive. The buffer belongs to the library until the request completes.
     *
     * @return a request of the endpoint's {@link CompletionQueue}
     */
    default long startReceive(long tag, MemorySegment into) {
        return startReceive(tag, into, 0, into.byteSize());
    }

    /** Starts a receive into part of a segment. */
    long startReceive(long tag, MemorySegment into, long offset, long length);

    /** Starts a receive into part of a buffer. */
    long startReceive(long tag, MutableDirectBuffer into, int offset, int length);
}
