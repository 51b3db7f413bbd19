package io.casement.connection;

import io.casement.inline.MessageCounter;

/**
 * The receiver's side of flow control, for one traffic class: what the sender has queued here, and the credit that it
 * is owed. Credit is returned whenever an eighth of the limit has been cleared.
 */
final class ReceiveWindow {
    static final long NO_CREDIT_DUE = -1;

    /** Releases get one part in this many of what can be cleared before credit is due. The ring gets the rest. */
    private static final int RELEASE_SHARE = 16;

    /** The inline messages that have left the ring. */
    final MessageCounter inline = new MessageCounter();

    final long limit;

    private long headers;
    private long held;
    private long nextCreditAt;
    private long releasable;

    ReceiveWindow(long limit) {
        this.limit = limit;
        nextCreditAt = limit / 8;
    }

    /** Counts a hand-over frame. */
    void countHeader() {
        headers++;
    }

    long held() {
        return held;
    }

    /** Holds the charge of a message that is about to be queued. Returns false if the sender has overspent. */
    boolean tryHold(int charge) {
        boolean fits = held + charge <= limit;
        held += fits ? charge : 0;
        return fits;
    }

    /** Clears the charge of a queued message. Returns true if the releases have used their share. */
    boolean release(int charge) {
        held -= charge;
        releasable -= charge;
        return releasable <= 0;
    }

    /** Returns the total of cleared charges if it is time to send that, and otherwise {@link #NO_CREDIT_DUE}. */
    long takeCredit() {
        long cleared = cleared();
        if (cleared < nextCreditAt) {
            return NO_CREDIT_DUE;
        }
        nextCreditAt = cleared + limit / 8;
        return cleared;
    }

    /**
     * Shares out what can be cleared before credit is due, and returns the ring's share in bytes. No credit can be due
     * until that many have been read, or {@link #release} has returned true.
     */
    long shareOutSlack() {
        long slack = nextCreditAt - cleared();
        releasable = slack / RELEASE_SHARE;
        return (slack - releasable) / Frames.MAX_CHARGE_PER_BYTE;
    }

    private long cleared() {
        return Frames.chargeFor(inline, headers) - held;
    }
}
