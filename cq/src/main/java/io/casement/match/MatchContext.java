package io.casement.match;

import io.casement.Inbox;
import io.casement.util.TagIndex;
import org.jspecify.annotations.Nullable;

/** A space of tags, like an MPI communicator's context. A message matches only in the context that it was sent to. */
public final class MatchContext {
    /** What matching needs to know of a group. */
    public interface Members {
        /** Returns the member whose loss dooms a receive from this source, or from any if null. Usually null. */
        @Nullable
        Source lossAffecting(@Nullable Source source);

        /** Called when a receive waits for any member, and so must hear of the loss of each. */
        void watchAll();
    }

    /** The number that peers put in their frames to reach this context. Each endpoint numbers its own. */
    public final int id;

    /** Once closed, a context cancels its receives and discards its messages. */
    public boolean closed;

    /** Receives from any source. */
    final TagIndex<Receive> posted = new TagIndex<>();

    /** Each source's oldest unexpected message, in the order in which the sources will be served. */
    final TagIndex<UnexpectedMessage> turns = new TagIndex<>();

    /**
     * Whether {@link #turns} has a list for each tag, beside the one for any tag. Those are a third of the cost of
     * queueing a message, so they start with the first search for a tag from any source.
     */
    boolean hasTurnsByTag;

    private final @Nullable Members members;

    /** {@code members} is null unless this is one of a group's contexts. */
    public MatchContext(int id, @Nullable Members members) {
        this.id = id;
        this.members = members;
    }

    /** Returns the peer whose loss dooms a receive from this source, or from any if null. Usually null. */
    public @Nullable Source lossAffecting(@Nullable Source source) {
        if (source != null && source.isGone()) {
            return source;
        }
        return members == null ? null : members.lossAffecting(source);
    }

    /** Throws if a loss dooms a receive from this source, or from any if null. */
    public void requireNoLoss(@Nullable Source source) {
        Source lost = lossAffecting(source);
        if (lost != null) {
            throw lost.lost();
        }
    }

    /** Declares that something waits for this source, or for any if null, and so must hear of its loss. */
    public void watch(@Nullable Source source) {
        if (source != null) {
            source.watch();
        } else if (members != null) {
            members.watchAll();
        }
    }

    /** Returns the queued message that a receive from this source, or from any if null, would get. */
    public @Nullable UnexpectedMessage firstUnexpected(@Nullable Source source, long tag) {
        if (source == null && !hasTurnsByTag && tag != Inbox.ANY_TAG) {
            UnexpectedQueue.startTurnsByTag(this);
        }
        return (source == null ? turns : source.unexpected).first(tag);
    }

    public void requireOpen() {
        if (closed) {
            throw new IllegalStateException("This group has been closed");
        }
    }
}
