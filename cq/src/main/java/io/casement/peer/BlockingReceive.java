package io.casement.peer;

import static java.util.Objects.requireNonNull;

import io.casement.Envelope;
import io.casement.connection.Channel;
import io.casement.connection.FrameReceiver;
import io.casement.connection.Poller;
import io.casement.connection.Send;
import io.casement.match.MatchContext;
import io.casement.match.Receive;
import io.casement.match.UnexpectedMessage;
import io.casement.progress.EndpointState;
import io.casement.progress.Progress;
import io.casement.request.Operation;
import io.casement.shm.ring.RingReader;
import io.casement.shm.wait.Deadline;
import org.jspecify.annotations.Nullable;

/**
 * The receive that a caller waits for. It comes after every posted receive, so it can take an inline message straight
 * from the ring without being posted itself. It is posted only for a message that has been queued, or to fail.
 */
final class BlockingReceive extends Receive {
    private final EndpointState state;
    private final Progress progress;
    private final Poller poller;
    private final MatchContext context;

    /** Null for any source. */
    private final @Nullable Channel source;

    // The wait in progress.
    private long soughtTag;
    private boolean isTaken;
    private @Nullable Send besideSend;

    BlockingReceive(Messaging messaging, MatchContext context, @Nullable Channel source) {
        super(messaging.matcher);
        this.context = context;
        this.source = source;
        state = messaging.state;
        progress = messaging.progress;
        poller = messaging.poller;
    }

    /** Receives into {@link #into}. Returns this as the envelope, or null if the deadline passes first. */
    @Nullable
    Envelope run(long wanted, long deadline) {
        // The common cases are kept apart from the rest, so that the JIT inlines them whole.
        if (source == null || !tryTakeAtOnce(source, wanted)) {
            if (poller.pollForOtherWork()) {
                progressBesideSource();
            }
            if (!takeFromRing(wanted, deadline != Deadline.PASSED) && !awaitInRing(wanted, deadline)) {
                post(this, wanted);
                return awaitSuccess(deadline);
            }
        }
        // After the copy, because a close from another thread turns the ring into zeros.
        state.requireOpen();
        return this;
    }

    /** As {@link #run} with no deadline, but gives up and throws as soon as a send that goes on beside it fails. */
    Envelope runUnlessFailing(long wanted, Send send) {
        if (!send.pending) {
            send.requireSuccess();
            return requireNonNull(run(wanted, Deadline.NEVER));
        }
        matcher.post(begin(context, source, wanted));
        besideSend = send;
        try {
            progress.await(BlockingReceive::isEitherComplete, this, Deadline.NEVER);
            if (pending) {
                send.requireSuccess();
            }
        } catch (RuntimeException e) {
            abandonIfPending();
            throw e;
        }
        return requireNonNull(awaitSuccess(Deadline.NEVER));
    }

    /** Posts this or another receive for this context and source. */
    void post(Receive receive, long wanted) {
        UnexpectedMessage next = source == null ? context.firstUnexpected(null, wanted) : null;
        if (next != null) {
            // Without this, one sender's queue would be emptied before any other's ring was even looked at.
            poller.progressExcept(((Channel) next.sender()).connection);
        }
        matcher.post(receive.begin(context, source, wanted));
    }

    /**
     * Waits for this receive to complete, and past the deadline for as long as a transfer goes on bringing bytes. On a
     * timeout or an exception the receive is abandoned, and no message is lost.
     */
    boolean awaitCompletion(long deadline) {
        try {
            boolean isComplete = !pending || progress.await(Operation::isComplete, this, deadline);
            for (long seen = -1; !isComplete && transfer != null && transfer.bytesReceived() != seen; ) {
                seen = transfer.bytesReceived();
                isComplete =
                        progress.await(Operation::isComplete, this, Deadline.afterNanos(transfer.gracePeriodNanos()));
            }
            state.requireOpen();
            return isComplete;
        } finally {
            abandonIfPending();
        }
    }

    private @Nullable Envelope awaitSuccess(long deadline) {
        if (!awaitCompletion(deadline)) {
            return null;
        }
        requireSuccess();
        return this;
    }

    private void abandonIfPending() {
        if (pending && !state.isClosed()) {
            matcher.abandon(this);
        }
    }

    private boolean isEitherComplete() {
        return !pending || requireNonNull(besideSend).isComplete();
    }

    /** A message that cannot be delivered stays queued, and fails the receive again once that is posted. */
    private boolean tryTakeAtOnce(Channel from, long wanted) {
        FrameReceiver receiver = from.receiver;
        UnexpectedMessage queued = from.unexpected.first(wanted);
        if (queued != null) {
            return queued.transfer == null && matcher.deliver(queued, this);
        }
        return !from.isRevoked()
                && !poller.pollForOtherWork()
                && receiver.tryTake(receiver.peek(), from, wanted, 0, this);
    }

    /**
     * Waits until the next frame of some ring is the wanted message, and takes it. Returns false if the matcher must
     * settle the receive: its message has been queued, its source is lost, or its time is up.
     */
    private boolean awaitInRing(long wanted, long deadline) {
        context.watch(source);
        soughtTag = wanted;
        isTaken = false;
        if (!Deadline.hasPassed(deadline)) {
            progress.retry(BlockingReceive::tryEndWait, this, deadline);
        }
        return isTaken;
    }

    private boolean tryEndWait() {
        if (!mayBeInRing(soughtTag) || context.lossAffecting(source) != null) {
            return true;
        }
        progressBesideSource();
        isTaken = takeFromRing(soughtTag, false);
        return isTaken;
    }

    /** Dispatches a bounded number of frames, and returns true if it came to the wanted message and took it. */
    private boolean takeFromRing(long wanted, boolean spins) {
        for (int frames = state.progressLimit; frames > 0 && mayBeInRing(wanted); frames--) {
            FrameReceiver receiver = poller.findFrame(source == null ? null : source.receiver, spins);
            long frame = receiver == null ? RingReader.NOTHING : receiver.peek();
            if (receiver == null || frame == RingReader.NOTHING) {
                break;
            }
            Channel from = source == null ? receiver.connection.channelFor(context.id) : source;
            if (from != null && receiver.tryTake(frame, from, wanted, 0, this)) {
                return true;
            }
            if (receiver.decodeFrame()) {
                receiver.dispatch();
            }
        }
        return false;
    }

    private boolean mayBeInRing(long wanted) {
        return context.firstUnexpected(source, wanted) == null && (source == null || !source.isRevoked());
    }

    /** Makes progress on everything but the rings that this receive reads itself. */
    private void progressBesideSource() {
        if (source == null) {
            poller.progressExceptFrames();
        } else {
            poller.progressExcept(source.connection);
        }
    }
}
