package io.casement;

/** The peer that a call needed has closed or died. The endpoint is still usable. */
public final class PeerLostException extends RuntimeException {
    private static final long serialVersionUID = 1;

    private final transient Peer peer;

    public PeerLostException(Peer peer, String message) {
        super(message);
        this.peer = peer;
    }

    public Peer peer() {
        return peer;
    }
}
