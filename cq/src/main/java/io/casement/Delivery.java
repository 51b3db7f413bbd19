package io.casement;

/** What a subscriber does when it cannot keep up. */
public enum Delivery {
    /** It holds the publisher back, and reads each message in place. */
    LOSSLESS,
    /** It never holds the publisher back. It gets a copy of each message, and is told of those that it missed. */
    LOSSY
}
