package io.casement;

import io.casement.engine.PolledMessage;
import java.lang.foreign.MemorySegment;
import org.agrona.DirectBuffer;

/**
 * A message that is read where it lies. For the handler's thread. It and its views are valid until the handler returns.
 * After that they show whatever comes next, or throw.
 */
public sealed interface Message extends Envelope permits PolledMessage {
    /** The bytes, from index 0. Allocates nothing, and suits SBE decoders. */
    DirectBuffer buffer();

    /** The bytes, read-only and aligned to 16. May allocate one slice. */
    MemorySegment segment();

    /** Leaves this message for a later poll or a receive. Until then {@code poll} gives no more from its sender. */
    void defer();

    /**
     * Gives the bytes as a buffer that outlasts the handler, and that the caller must close. A buffer that was handed
     * over is not copied; any other message is copied to this endpoint's shared heap.
     */
    SharedBuffer keep();
}
