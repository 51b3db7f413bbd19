package io.casement;

import io.casement.topic.Teller;
import java.lang.foreign.MemorySegment;
import org.agrona.DirectBuffer;

/**
 * A message of a topic or a journal. For the handler's thread. It and its views are valid until the handler returns.
 */
public sealed interface TopicMessage permits Teller.View {
    /** The tag that the message was published with. */
    long tag();

    /** The length of the message in bytes. */
    long length();

    /** The bytes, from index 0. Allocates nothing, and suits SBE decoders. */
    DirectBuffer buffer();

    /** The bytes, read-only and aligned to 8. May allocate one slice. */
    MemorySegment segment();

    /** The {@link Position#incarnation()} of its {@link #position}, without allocating. */
    long incarnation();

    /** The {@link Position#sequence()} of its {@link #position}, without allocating. */
    long sequence();

    /** A subscriber that starts here gets this message first. It may be kept. */
    default Position position() {
        return new Position(incarnation(), sequence());
    }

    /** Ends this poll, and leaves this message for the next. */
    void defer();
}
