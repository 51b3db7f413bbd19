package io.casement.peer;

import io.casement.connection.Channel;
import io.casement.connection.Poller;
import io.casement.match.MatchContext;
import io.casement.match.Matcher;
import io.casement.match.UnexpectedMessage;
import io.casement.progress.EndpointState;
import io.casement.progress.Progress;
import org.jspecify.annotations.Nullable;

/** Finds the message that a receive would get, and leaves it in the unexpected queue. */
final class Probe {
    private final EndpointState state;
    private final Progress progress;
    private final Poller poller;
    private final Matcher matcher;
    private final MatchContext context;

    /** Null for any source. */
    private final @Nullable Channel source;

    // The wait in progress.
    private long soughtTag;
    private @Nullable UnexpectedMessage found;

    Probe(Messaging messaging, MatchContext context, @Nullable Channel source) {
        this.context = context;
        this.source = source;
        state = messaging.state;
        progress = messaging.progress;
        poller = messaging.poller;
        matcher = messaging.matcher;
    }

    /** Makes one round of progress, and returns null if there is no such message then. */
    @Nullable
    UnexpectedMessage find(long tag) {
        // Kept apart from the rest, so that the JIT inlines all of an empty probe. The count of polls comes last,
        // because later loads would wait for its store: see MessageWriter.
        boolean mayFind = poller.mayHaveFrame()
                || context.firstUnexpected(source, tag) != null
                || (source != null && source.isRevoked())
                || poller.pollForOtherWork();
        return mayFind ? progressAndFind(tag) : null;
    }

    private @Nullable UnexpectedMessage progressAndFind(long tag) {
        UnexpectedMessage queued = context.firstUnexpected(source, tag);
        if (queued != null && queued.transfer == null) {
            // Copies no more from a sender that already has a match queued. The sender of a transfer is not skipped,
            // because its death would void the message.
            poller.progressExcept(((Channel) queued.sender()).connection);
        } else {
            poller.progress();
        }
        return matcher.find(context, source, tag);
    }

    /** Returns null if the deadline passes first. Throws if a loss means that no such message can come. */
    @Nullable
    UnexpectedMessage await(long tag, long deadline) {
        context.watch(source);
        soughtTag = tag;
        return progress.retry(Probe::tryFind, this, deadline) ? found : null;
    }

    private boolean tryFind() {
        // An empty poll makes no progress, and so would not report a close from another thread.
        state.requireOpen();
        found = find(soughtTag);
        if (found == null) {
            context.requireNoLoss(source);
        }
        return found != null;
    }
}
