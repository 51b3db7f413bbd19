package io.casement;

import io.casement.topic.Slots;

/**
 * A subscriber, as its publisher sees it. For the publisher's thread, and valid until the publisher closes, even if the
 * subscriber goes first.
 */
public sealed interface Subscription permits Slots.Entry {
    /** The name of the subscriber's endpoint. */
    String name();

    /** What the subscriber chose when it opened. */
    Delivery delivery();

    /** How many messages have been published that it has not read, or 0 once it has gone. Allocates nothing. */
    long lag();

    /** Stops it from holding the publisher back. Its next poll throws, and so does one that is in its handler now. */
    void evict();
}
