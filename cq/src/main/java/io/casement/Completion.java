package io.casement;

import io.casement.engine.Operation;
import org.jspecify.annotations.Nullable;

/** The result of a request. For a send, {@link #source()} is the peer that it went to. A reused view. */
public sealed interface Completion extends Envelope permits Operation {
    /** Flag: the request was a send. */
    int SEND = 1;
    /** Flag: the request was a receive. */
    int RECEIVE = 2;
    /** Flag: the message carried immediate data. */
    int DATA = 4;
    /** Flag: the request was a collective. */
    int COLLECTIVE = 8;
    /** Flag: the request was an operation on a window. */
    int WINDOW = 16;

    /** How a request ended. */
    enum Status {
        OK,
        /** The message, of {@link Completion#length()} bytes, did not fit. It stays to be received or discarded. */
        TOO_LONG,
        CANCELLED,
        /** {@link Completion#source()} closed or died first. */
        PEER_LOST,
        /** Something else went wrong, such as the buffer's arena being closed. No message was consumed. */
        FAILED
    }

    /** The request, which is no longer valid but may serve as a key. */
    long request();

    /** What {@link CompletionQueue#setContext} was given, or null. */
    @Nullable
    Object context();

    int flags();

    Status status();

    /** The failure as an exception, or null if the status is OK. Allocates. */
    @Nullable
    RuntimeException error();

    /**
     * {@inheritDoc}
     *
     * @throws IllegalStateException if no one peer is concerned, as with a collective, a window operation or a
     *     cancelled receive from any source
     */
    @Override
    Peer source();
}
