package io.casement;

import io.casement.engine.Operation;
import org.jspecify.annotations.Nullable;

/**
 * The result of a request. For a send, {@link #source()} is the peer that it went to. For its endpoint's thread. It is
 * a reused view, valid until the next request is collected; the objects that it gives may be kept.
 */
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
        /** It did all that was asked. */
        OK,
        /** The message, of {@link Completion#length()} bytes, did not fit. It stays to be received or discarded. */
        TOO_LONG,
        /** {@link CompletionQueue#cancel} ended it, and it moved no message. */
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

    /** The sum of the flags that apply, such as {@link #RECEIVE} and {@link #DATA}. */
    int flags();

    /** How the request ended. */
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
