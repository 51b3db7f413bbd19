package io.casement;

import io.casement.engine.Description;

/** What is known of a message apart from its bytes. A reused view: copy out what must last. */
public sealed interface Envelope permits Message, Reservation, Completion, Description {
    /** The sender, on which to reply. */
    Peer source();

    /** The sender's rank in the group that the message came through, or {@link Group#NO_RANK}. */
    int rank();

    long tag();

    /** The length of the message in bytes. */
    long length();

    /** The immediate data of {@link Peer#sendWithData}, or 0. */
    long data();
}
