package io.casement;

/** A message is longer than the room for it. It has not been consumed. */
public final class MessageTooLongException extends RuntimeException {
    private static final long serialVersionUID = 1;

    private final transient Peer source;
    private final long tag;
    private final long length;

    /** For the library, and for tests of code that catches it. */
    public MessageTooLongException(Peer source, long tag, long length, String message) {
        super(message);
        this.source = source;
        this.tag = tag;
        this.length = length;
    }

    /**
     * Where to receive or discard the message, with {@link #tag()}. The peer is for its endpoint's thread, and is not
     * serialised.
     */
    public Peer source() {
        return source;
    }

    /** The tag of the message. */
    public long tag() {
        return tag;
    }

    /** The length of the message in bytes. */
    public long length() {
        return length;
    }
}
