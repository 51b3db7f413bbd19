package io.casement;

import io.casement.engine.BacklogClaim;
import io.casement.inline.MessageWriter;
import java.lang.foreign.MemorySegment;
import org.agrona.MutableDirectBuffer;

/**
 * Room for one message, written in place. Its old contents are undefined. It and its views are valid until it is
 * committed or closed, and until then any other send to the same peer or topic throws. For its endpoint's thread.
 */
public sealed interface Claim extends AutoCloseable permits MessageWriter, BacklogClaim {
    /** The bytes, from index 0. Allocates nothing, and suits SBE encoders. */
    MutableDirectBuffer buffer();

    /**
     * The bytes, aligned to 16. May allocate one slice. A segment kept past the claim does not
     * throw, and writes to the ring.
     */
    MemorySegment segment();

    /** Sends the message. Does not wait, and does not throw if the peer has been lost since the claim. */
    void commit();

    /**
     * Sends only the first {@code length} bytes.
     *
     * @throws IllegalArgumentException if that is more than was claimed
     */
    void commit(long length);

    /** Gives the room back unsent. Does nothing after a commit. */
    @Override
    void close();
}
