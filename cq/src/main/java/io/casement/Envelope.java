package io.casement;

import io.casement.engine.Description;

/**
 * What is known of a message apart from its bytes. For its endpoint's thread. It is a reused view, so copy out what
 * must last: one from an {@link Inbox} is valid until the next receive or probe on the same object, and each subtype
 * states its own term.
 */
public sealed interface Envelope permits Message, Reservation, Completion, Description {
    /** The sender, on which to reply. It may be kept after the envelope has ended. */
    Peer source();

    /** The sender's rank in the group that the message came through, or {@link Group#NO_RANK}. */
    int rank();

    /** The tag that the message was sent with. */
    long tag();

    /** The length of the message in bytes. */
    long length();

    /** The immediate data of {@link Peer#sendWithData}, or 0. */
    long data();
}
