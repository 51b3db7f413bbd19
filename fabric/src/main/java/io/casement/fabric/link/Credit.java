package io.casement.fabric.link;

import java.net.ProtocolException;
import java.util.concurrent.atomic.AtomicLong;

/**
 * The flow of messages, each way. They are charged the space that they take in a ring, so a link between hosts fills
 * when a shared one would. The counts that the endpoint's thread keeps are read by others with no ordering needed.
 */
final class Credit {
    private final int ownLimit;
    private final int reportInterval;
    private final AtomicLong charged = new AtomicLong();
    private final AtomicLong consumed = new AtomicLong();
    private long reported;
    private volatile long peerPosition;
    private volatile boolean peerCongested;

    Credit(Identity self, Identity peer) {
        ownLimit = self.credit();
        reportInterval = peer.credit() / 8;
    }

    /** The ring space that may be written now. */
    long room() {
        return ownLimit - unreadBytes();
    }

    long unreadBytes() {
        return charged.getPlain() - peerPosition;
    }

    /** Before the message is written, since the answer to it is checked against this. */
    void charge(int recordLength) {
        charged.setRelease(charged.getPlain() + recordLength);
    }

    /** Takes the ring space of all that has been read. True if the peer should now be told the {@link #position}. */
    boolean onConsumed(long total) {
        consumed.setRelease(total);
        boolean due = total - reported >= reportInterval;
        reported = due ? total : reported;
        return due;
    }

    long position() {
        return consumed.getAcquire();
    }

    /** True if that made room. A heartbeat can bring an older position than the last. */
    boolean onPosition(long position) throws ProtocolException {
        if (position > charged.getAcquire()) {
            throw new ProtocolException("it claims to have read " + position + " bytes, of " + charged + " sent");
        }
        boolean advanced = position > peerPosition;
        if (advanced) {
            peerPosition = position;
        }
        return advanced;
    }

    boolean isPeerCongested() {
        return peerCongested;
    }

    void setPeerCongested(boolean congested) {
        peerCongested = congested;
    }
}
