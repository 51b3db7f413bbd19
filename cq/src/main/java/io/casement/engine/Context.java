package io.casement.engine;

import io.casement.util.TagIndex;
import org.jspecify.annotations.Nullable;

/** A space of tags. A message matches only in the context that it was sent to. */
final class Context {
    /** What peers put in their frames to reach this context. Each endpoint numbers its own. */
    final int id;
    /** Null unless this is one of a group's two contexts. */
    final @Nullable Membership group;

    /** Receives from any source. */
    final TagIndex<Receive> posted = new TagIndex<>();
    /** Each sender's oldest unexpected message, in the order in which the senders will be served. */
    final TagIndex<Arrival> turns = new TagIndex<>();

    boolean closed;

    Context(int id, @Nullable Membership group) {
        this.id = id;
        this.group = group;
    }

    /** The lost peer that makes it pointless to wait for this source, or for any if that is null. Usually null. */
    @Nullable
    Route obstacleTo(@Nullable Route source) {
        if (source != null && source.isGone()) {
            return source;
        }
        return group == null ? null : group.obstacleTo(source);
    }

    /** Says that something waits for this source, or for any if that is null, and so must hear of its loss. */
    void expect(@Nullable Route source) {
        if (source != null) {
            source.connection.link.use();
        } else if (group != null) {
            group.expectAnyMember();
        }
    }

    void requireOpen() {
        if (closed) {
            throw new IllegalStateException("This group has been closed");
        }
    }
}
