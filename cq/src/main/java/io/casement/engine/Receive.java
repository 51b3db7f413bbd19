package io.casement.engine;

import static java.util.Objects.requireNonNull;

import io.casement.shm.memory.MappedBuffer;
import io.casement.shm.memory.Span;
import io.casement.util.Chain;
import org.jspecify.annotations.Nullable;

/** A receive, from when it is posted until its buffer is filled. */
final class Receive extends Operation {
    /** Its place in the posted queue. */
    final Chain.Node<Receive> node = new Chain.Node<>(this);

    final Span into = new Span();

    Context wantedContext;
    /** Null for any source. */
    @Nullable
    Route wantedSource;

    long wantedTag;
    /** Its place in posting order, which it gets back if its transfer is withdrawn. */
    long sequence;
    /** The large message that it has matched and does not yet have. */
    InboundTransfers.@Nullable Transfer transfer;

    Receive(Engine engine) {
        super(engine);

        wantedContext = engine.endpointContext;
    }

    /** Makes ready to receive into the buffer, which has been set. */
    @SuppressWarnings("ReferenceEquality")
    Receive begin(Context matchContext, @Nullable Route from, long matchTag) {
        if (wantedContext != matchContext || wantedSource != from) {
            wantedContext = matchContext;
            wantedSource = from;
        }
        wantedTag = matchTag;
        pending = true;
        return this;
    }

    @Override
    public int flags() {
        return RECEIVE | (hasData ? DATA : 0);
    }

    /** Whether the message that this now describes fits. If not, this receive has failed and the message stays. */
    boolean fits() {
        if (length <= into.length()) {
            return true;
        }
        fail(
                Status.TOO_LONG,
                tooLong(
                        "does not fit in a buffer of " + into.length() + " bytes",
                        "Receive it again with a larger one, or reserve and discard it"));
        return false;
    }

    /**
     * Takes the message that this now describes, from a buffer that was handed over or else from {@code payload}. False
     * if that failed this receive, and the message stays.
     */
    boolean fill(@Nullable MappedBuffer payload, @Nullable HeapBuffer gift) {
        if (!fits()) {
            return false;
        }
        try {
            if (gift == null) {
                into.copyFrom(requireNonNull(payload), 0, (int) length);
            } else {
                gift.copyTo(into);
            }
        } catch (RuntimeException unusableBuffer) {
            fail(Status.FAILED, unusableBuffer);
            return false;
        }
        finish(Status.OK);
        return true;
    }

    /** Ends without a message, because of a peer that is lost or for no peer at all. */
    void endEmpty(Status outcome, @Nullable Route culprit) {
        describe(culprit, wantedTag, 0);
        finish(outcome);
    }

    @Override
    boolean cancel() {
        if (transfer == null) {
            engine.matcher.abandon(this);
        }
        return !pending;
    }

    @Override
    void recycle() {
        into.clear();
        engine.requests.receives.give(this);
    }
}
