package io.casement.engine;

import io.casement.util.TagIndex;

/** A space of tags. A message matches only in the context that it was sent to. */
final class Context {
    /** What peers put in their frames to reach this context. */
    final int id;

    /** Receives from any source. */
    final TagIndex<Receive> posted = new TagIndex<>();
    /** Each sender's oldest unexpected message, in the order in which the senders will be served. */
    final TagIndex<Arrival> turns = new TagIndex<>();

    Context(int id) {
        this.id = id;
    }
}
