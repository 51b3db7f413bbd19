package io.casement.match;

import io.casement.Completion;
import io.casement.Inbox;
import io.casement.shm.memory.BlockPool;
import io.casement.util.Pool;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Pairs receives with messages, in MPI's order: a message goes to the earliest posted receive that accepts it, and a
 * receive takes its source's earliest message. No posted receive ever accepts a message in the unexpected queue.
 */
public final class Matcher {
    /** The lowest id of a group's context. */
    public static final int FIRST_GROUP_CONTEXT = 4;

    /** The context of the messages that are sent outside any group. */
    public final MatchContext endpointContext = new MatchContext(0, null);

    /** The library's context that every endpoint has, in which groups are formed. */
    public final MatchContext formingContext = new MatchContext(1, null);

    /** The context of replies, each of which has its call's id as its tag. One that matches no call is dropped. It is
     * one of the library's, so that a caller's unreceived messages cannot keep its replies out. */
    public final MatchContext replyContext = new MatchContext(3, null);

    public final PostedQueue posted;

    private final BlockPool blocks;
    private final Runnable onFirstPosted;
    private final Pool<UnexpectedMessage> messages = new Pool<>(UnexpectedMessage::new);

    /** Numbers both receives and messages, each of which is compared only with its own kind. */
    private long nextSequence;

    /** {@code onFirstPosted} runs whenever the posted queue stops being empty. */
    public Matcher(PostedQueue posted, BlockPool blocks, Runnable onFirstPosted) {
        this.posted = posted;
        this.blocks = blocks;
        this.onFirstPosted = onFirstPosted;
    }

    /** Returns the queued message that a receive would get, after dropping any that its sender has withdrawn. */
    public @Nullable UnexpectedMessage find(MatchContext context, @Nullable Source source, long tag) {
        UnexpectedMessage message = context.firstUnexpected(source, tag);
        while (message != null && message.transfer != null && message.transfer.dropIfWithdrawn()) {
            message = context.firstUnexpected(source, tag);
        }
        return message == null && source != null && source.isNullRank() ? emptyMessage(source, tag) : message;
    }

    /** Matches a new receive, fails it if it is doomed, or else adds it to the posted queue. */
    public void post(Receive receive) {
        receive.sequence = nextSequence++;
        repost(receive);
    }

    /** As {@link #post}, for a receive whose message was withdrawn. It keeps its place in posting order. */
    public void repost(Receive receive) {
        MatchContext context = receive.wantedContext;
        Source source = receive.wantedSource;
        UnexpectedMessage message = find(context, source, receive.wantedTag);
        Source lost = context.lossAffecting(source);
        if (message != null) {
            deliver(message, receive);
        } else if (context.closed) {
            receive.finishEmpty(Completion.Status.CANCELLED, source);
        } else if (lost != null) {
            receive.finishEmpty(Completion.Status.PEER_LOST, lost);
        } else {
            context.watch(source);
            if (posted.isEmpty()) {
                onFirstPosted.run();
            }
            posted.add(receive);
        }
    }

    /** Cancels a pending receive. A rendezvous message that it had matched goes back to its place. */
    public void abandon(Receive receive) {
        posted.remove(receive);
        Transfer transfer = receive.transfer;
        receive.finishEmpty(Completion.Status.CANCELLED, receive.wantedSource);
        if (transfer != null) {
            putBack(transfer);
        }
    }

    /** Detaches a transfer from its receive, and lets its message be matched again. */
    public void putBack(Transfer transfer) {
        UnexpectedMessage message = transfer.message();
        transfer.detach();
        if (!message.reserved && !message.inSource.isLinked()) {
            arrive(message);
        }
    }

    /** Returns a message that holds this much credit, for the caller to describe, fill and pass to {@link #arrive}. */
    public UnexpectedMessage newMessage(int charge) {
        UnexpectedMessage message = messages.take();
        message.sequence = nextSequence++;
        message.charge = charge;
        return message;
    }

    /** Matches a message, or else queues it. */
    public void arrive(UnexpectedMessage message) {
        for (Receive receive; (receive = posted.take(message.sender(), message.tag)) != null; ) {
            if (deliver(message, receive)) {
                return;
            }
        }
        queue(message);
    }

    /** Queues a message that no posted receive accepts. */
    public void queue(UnexpectedMessage message) {
        if (message.sender().context.closed) {
            free(message);
        } else {
            UnexpectedQueue.add(message);
            message.sender().onQueued();
        }
    }

    /** Gives a message to a receive. Returns false if the receive has failed, and the message stays where it is. */
    public boolean deliver(UnexpectedMessage message, Receive receive) {
        receive.describe(message);
        if (message.transfer != null) {
            if (!receive.fits()) {
                return false;
            }
            UnexpectedQueue.remove(message);
            message.transfer.start(receive);
            return true;
        }
        boolean taken = receive.fill(message.copy, message.handedOver);
        if (taken) {
            free(message);
        }
        return taken;
    }

    /** Frees a message and whatever holds its bytes, and returns its credit to its source. */
    public void free(UnexpectedMessage message) {
        UnexpectedQueue.remove(message);
        if (message.transfer != null) {
            message.transfer.discard();
        }
        if (message.copy != null) {
            blocks.give(message.copy);
            message.copy = null;
        }
        if (message.handedOver != null) {
            message.handedOver.close();
            message.handedOver = null;
        }
        Source sender = message.sender();
        sender.onFreed(message.charge);
        if (message.callId != 0) {
            sender.onCallConsumed(message.callId);
        }
        message.describe(null, 0, 0);
        message.reserved = false;
        messages.give(message);
    }

    /** Fails the receives from one source, or from any if null, if a loss has doomed them. */
    public void failDoomedReceives(MatchContext context, @Nullable Source source) {
        Source lost = context.lossAffecting(source);
        if (lost != null && posted.anyWaitingFor(context, source)) {
            for (Receive receive : posted.waitingFor(context, source)) {
                posted.remove(receive);
                receive.finishEmpty(Completion.Status.PEER_LOST, lost);
            }
        }
    }

    /** Cancels the posted receives from one source, or from any if null. */
    public void cancelReceives(MatchContext context, @Nullable Source source) {
        posted.waitingFor(context, source).forEach(this::abandon);
    }

    public void discardMessages(Source from) {
        for (UnexpectedMessage message; (message = from.unexpected.first(Inbox.ANY_TAG)) != null; ) {
            free(message);
        }
    }

    /** Discards the queued messages that came after one of these from its source, other than those with a transfer. */
    public void discardWholeMessagesAfter(List<UnexpectedMessage> cutShort) {
        cutShort.stream()
                .collect(Collectors.toMap(
                        UnexpectedMessage::sender,
                        each -> each,
                        (one, other) -> one.sequence < other.sequence ? one : other,
                        LinkedHashMap::new))
                .values()
                .forEach(this::discardWholeMessagesAfter);
    }

    private void discardWholeMessagesAfter(UnexpectedMessage earlier) {
        UnexpectedMessage message = earlier.sender().unexpected.first(Inbox.ANY_TAG);
        while (message != null) {
            UnexpectedMessage next = message.inSource.nextItem();
            if (message.sequence > earlier.sequence && message.transfer == null) {
                free(message);
            }
            message = next;
        }
    }

    private UnexpectedMessage emptyMessage(Source nullRank, long tag) {
        discardMessages(nullRank);
        UnexpectedMessage message = newMessage(0);
        message.describe(nullRank, Math.max(tag, 0), 0);
        message.copy = blocks.take(0);
        queue(message);
        return message;
    }
}
