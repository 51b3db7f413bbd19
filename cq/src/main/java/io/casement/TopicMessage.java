package io.casement;

import io.casement.topic.Teller;
import java.lang.foreign.MemorySegment;
import org.agrona.DirectBuffer;

/** A message of a topic or a journal. It and its views are valid until the handler returns. */
public sealed interface TopicMessage permits Teller.View {
    long tag();

    long length();

    /** The bytes, from index 0. Allocates nothing, and suits SBE decoders. */
    DirectBuffer buffer();

    /** The bytes, read-only and aligned to 8. May allocate one slice. */
    MemorySegment segment();

    /** The first half of its {@link #position}, without allocating. */
    long incarnation();

    /** The second half. */
    long sequence();

    /** A subscriber that starts here gets this message first. */
    default Position position() {
        return new Position(incarnation(), sequence());
    }

    /** Ends this poll, and leaves this message for the next. */
    void defer();
}
