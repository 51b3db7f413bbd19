package io.casement.engine;

import static java.util.Objects.requireNonNull;

import io.casement.Inbox;
import io.casement.util.TagIndex;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The receives that are waiting for a message. Finding one costs the same however many there are. */
final class PostedQueue {
    private int count;
    private long nextSequence;
    /** The blocking receive is kept aside, which spares the commonest call all hashing and linking. */
    private @Nullable Receive blocking;

    private boolean blockingIsPosted;

    boolean isEmpty() {
        return count == 0 && !blockingIsPosted;
    }

    int size() {
        return count + (blockingIsPosted ? 1 : 0);
    }

    boolean hasNoRequests() {
        return count == 0;
    }

    void number(Receive receive) {
        receive.sequence = nextSequence++;
    }

    @SuppressWarnings("ReferenceEquality")
    void add(Receive receive) {
        if (receive.blocking) {
            if (blocking != receive) {
                blocking = receive;
            }
            blockingIsPosted = true;
        } else {
            indexOf(receive).open(receive.wantedTag).addInOrder(receive.node, each -> each.sequence);
            count++;
        }
    }

    /** Does nothing if the receive is not posted. */
    void remove(Receive receive) {
        if (receive.blocking) {
            blockingIsPosted = false;
        } else if (receive.node.isLinked()) {
            indexOf(receive).remove(receive.node);
            count--;
        }
    }

    /** Removes and gives the earliest receive that accepts such a message. */
    @Nullable
    Receive take(Route from, long tag) {
        if (count > 0) {
            Receive earliest = earlier(earliestIn(from.posted, tag), earliestIn(from.context.posted, tag));
            if (earliest != null) {
                remove(earliest);
                return earliest;
            }
        }
        Receive last = blocking;
        if (blockingIsPosted && last != null && last.accepts(from, tag)) {
            blockingIsPosted = false;
            return last;
        }
        return null;
    }

    /** Whether {@link #waitingFor} would give any. Allocates nothing. */
    boolean anyWaitingFor(Context context, @Nullable Route source) {
        return !(source == null ? context.posted : source.posted).isEmpty() || blockingWants(context, source);
    }

    /** The receives that name this source, or any source of this context if it is null, in posting order. */
    List<Receive> waitingFor(Context context, @Nullable Route source) {
        List<Receive> receives = (source == null ? context.posted : source.posted).toList();
        if (blockingWants(context, source)) {
            receives.add(requireNonNull(blocking));
        }
        receives.sort(Comparator.comparingLong(receive -> receive.sequence));
        return receives;
    }

    @SuppressWarnings("ReferenceEquality")
    private boolean blockingWants(Context context, @Nullable Route source) {
        return blockingIsPosted
                && blocking != null
                && blocking.wantedContext == context
                && blocking.wantedSource == source;
    }

    private static TagIndex<Receive> indexOf(Receive receive) {
        return receive.wantedSource == null ? receive.wantedContext.posted : receive.wantedSource.posted;
    }

    private static @Nullable Receive earliestIn(TagIndex<Receive> index, long tag) {
        return earlier(index.first(tag), index.first(Inbox.ANY_TAG));
    }

    private static @Nullable Receive earlier(@Nullable Receive one, @Nullable Receive other) {
        return one == null || (other != null && other.sequence < one.sequence) ? other : one;
    }
}
