package io.casement;

/**
 * Takes the messages of {@link Endpoint#poll}, on the polling thread. For each peer the calls come in order: joined,
 * every message that it committed, lost; and only then its successor's joined.
 *
 * <p>A handler may send, but not receive, probe or poll. If it throws, the exception reaches the caller of {@code poll}
 * and that message counts as consumed.
 */
@FunctionalInterface
public interface MessageHandler {
    /** Takes one message, which is valid until this returns. */
    void onMessage(Message message);

    /** Comes before any message of this peer. The peer may be kept. */
    default void onPeerJoined(Peer peer) {}

    /** Comes after the last message of a peer that has closed or died. */
    default void onPeerLost(Peer peer) {}
}
