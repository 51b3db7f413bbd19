package io.casement.engine;

import io.casement.Inbox;
import io.casement.util.TagIndex;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The receives that are waiting for a message. Finding one costs the same however many there are. */
final class PostedQueue {
    private int count;
    private long nextSequence;

    boolean isEmpty() {
        return count == 0;
    }

    int size() {
        return count;
    }

    void number(Receive receive) {
        receive.sequence = nextSequence++;
    }

    void add(Receive receive) {
        indexOf(receive.wantedContext, receive.wantedSource)
                .open(receive.wantedTag)
                .addInOrder(receive.node, each -> each.sequence);
        count++;
    }

    /** Does nothing if the receive is not posted. */
    void remove(Receive receive) {
        if (receive.node.isLinked()) {
            indexOf(receive.wantedContext, receive.wantedSource).remove(receive.node);
            count--;
        }
    }

    /** Whether a receive accepts such a message. */
    boolean wants(Route from, long tag) {
        return count > 0 && find(from, tag) != null;
    }

    /** Removes and gives the earliest receive that accepts such a message. */
    @Nullable
    Receive take(Route from, long tag) {
        Receive earliest = count > 0 ? find(from, tag) : null;
        if (earliest != null) {
            remove(earliest);
        }
        return earliest;
    }

    /** Whether {@link #waitingFor} would give any. Allocates nothing. */
    boolean anyWaitingFor(Context context, @Nullable Route source) {
        return !indexOf(context, source).isEmpty();
    }

    /** The receives that name this source, or any source of this context if it is null, in posting order. */
    List<Receive> waitingFor(Context context, @Nullable Route source) {
        List<Receive> receives = indexOf(context, source).toList();
        receives.sort(Comparator.comparingLong(receive -> receive.sequence));
        return receives;
    }

    private static @Nullable Receive find(Route from, long tag) {
        return earlier(earliestIn(from.posted, tag), earliestIn(from.context.posted, tag));
    }

    private static TagIndex<Receive> indexOf(Context context, @Nullable Route source) {
        return source == null ? context.posted : source.posted;
    }

    private static @Nullable Receive earliestIn(TagIndex<Receive> index, long tag) {
        return earlier(index.first(tag), index.first(Inbox.ANY_TAG));
    }

    private static @Nullable Receive earlier(@Nullable Receive one, @Nullable Receive other) {
        return one == null || (other != null && other.sequence < one.sequence) ? other : one;
    }
}
