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
    void onMessage(Message message);

    default void onPeerJoined(Peer peer) {}

    default void onPeerLost(Peer peer) {}
}
