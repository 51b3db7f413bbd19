package io.casement.engine;

import io.casement.shm.memory.MappedBuffer;
import io.casement.shm.memory.Span;
import io.casement.util.Chain;
import org.jspecify.annotations.Nullable;

/** A send that could not end in the call that began it. */
final class Send extends Operation {
    /** Its place in its lane's queue, and later among the transfers that are streaming. */
    final Chain.Node<Send> node = new Chain.Node<>(this);

    final Span payload = new Span();
    boolean synchronous;
    boolean isNotice;

    /** Whether a call does nothing but wait for this, and so can stream it at once. */
    boolean isAttended;
    /** The buffer that this hands over, in place of a payload. */
    @Nullable
    HeapBuffer gift;
    /** The buffer that holds the payload, if it was handed over to another host and is closed when this ends. */
    @Nullable
    HeapBuffer cargo;

    /** A private copy of the payload, if a handler sent it and the original would not last. */
    @Nullable
    MappedBuffer copy;

    /** Whether nobody is waiting for this, because a handler made it. */
    boolean backlogged;

    /** What its offer said, or nowhere once the receiver has asked for chunks. */
    long location;

    int slot = -1;
    int attempt;
    long bytesStreamed;

    Send(Engine engine) {
        super(engine);
    }

    /** Makes ready to send the payload, which has been set. */
    Send begin(Route to, long messageTag) {
        describe(to, messageTag, payload.length());
        pending = true;
        synchronous = false;
        isAttended = false;
        return this;
    }

    @Override
    public int flags() {
        return SEND | (hasData ? DATA : 0);
    }

    @Override
    boolean cancel() {
        return route().connection.outbox.abandon(this, Status.CANCELLED);
    }

    @Override
    void recycle() {
        engine.requests.sends.give(this);
    }

    @Override
    void finish(Status outcome) {
        payload.clear();
        if (copy != null) {
            engine.blocks.give(copy);
            copy = null;
        }
        super.finish(outcome);
        if (backlogged) {
            route().connection.outbox.backlog.remove(this);
        }
        gift = null;
    }
}
