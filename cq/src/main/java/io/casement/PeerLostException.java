package io.casement;

/** The peer that a call needed has closed or died. The endpoint is still usable. */
public final class PeerLostException extends RuntimeException {
    private static final long serialVersionUID = 1;

    private final transient Peer peer;

    /** For the library, and for tests of code that catches it. */
    public PeerLostException(Peer peer, String message) {
        super(message);
        this.peer = peer;
    }

    /** The peer that was lost. It is for its endpoint's thread, and is not serialised. */
    public Peer peer() {
        return peer;
    }
}
