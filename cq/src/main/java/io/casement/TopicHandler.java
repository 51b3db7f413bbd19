package io.casement;

/**
 * Takes a topic's messages, and in order with them its other news, on the polling thread. It may send and publish, but
 * not poll the reader that called it. A message whose handler throws is consumed.
 */
@FunctionalInterface
public interface TopicHandler {
    /** Takes one message, which is valid until this returns. */
    void onMessage(TopicMessage message);

    /**
     * Comes to a lossy subscriber that was overtaken, and to any reader where a journal has a gap. By default it logs a
     * warning to {@code io.casement}, once for each class of handler.
     */
    default void onGap(Gap gap) {
        UnheardGaps.warnOnce(getClass(), gap);
    }

    /** Comes before a publisher's first message here, even if that publisher has since gone. */
    default void onPublisherJoined(long incarnation) {}

    /** Comes after the last message here of a publisher that has closed or died, and before its successor joins. */
    default void onPublisherLost(long incarnation) {}
}
