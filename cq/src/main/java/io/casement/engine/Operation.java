package io.casement.engine;

import static java.util.Objects.requireNonNull;

import io.casement.Completion;
import io.casement.util.Chain;
import java.util.concurrent.CancellationException;
import org.jspecify.annotations.Nullable;

/** Something that was started and will end. It is its own completion entry. */
public abstract sealed class Operation extends Description implements Completion
        permits Send, Receive, Collective, WindowRequest {
    final Engine engine;
    /** Its place among the requests that have completed. */
    final Chain.Node<Operation> completedNode = new Chain.Node<>(this);

    boolean pending;
    /** Its place in the table of requests, or -1 if it is never handed to a user as one. */
    int index = -1;

    long request;

    @Nullable
    Object context;

    private Status status = Status.OK;
    private @Nullable RuntimeException failure;

    Operation(Engine engine) {
        this.engine = engine;
    }

    @Override
    public final long request() {
        return request;
    }

    @Override
    public final @Nullable Object context() {
        return context;
    }

    @Override
    public final Status status() {
        return status;
    }

    @Override
    public final @Nullable RuntimeException error() {
        return switch (status) {
            case OK -> null;
            case CANCELLED -> new CancellationException("The operation was cancelled, or its message withdrawn");
            case PEER_LOST -> route().lost();
            case TOO_LONG, FAILED -> failure;
        };
    }

    /** Ends it as cancelled, unless it is too late. */
    abstract boolean cancel();

    /** Goes back to its pool. */
    abstract void recycle();

    void finish(Status outcome) {
        pending = false;
        if (status != outcome) {
            status = outcome;
        }
        if (index >= 0) {
            engine.requests.onCompleted(this);
        }
    }

    final void fail(Status outcome, RuntimeException cause) {
        failure = cause;
        finish(outcome);
    }

    final void failForLossOf(Route peer) {
        route = peer;
        finish(Status.PEER_LOST);
    }

    final void requireSuccess() {
        if (status != Status.OK) {
            throw requireNonNull(error());
        }
    }
}
