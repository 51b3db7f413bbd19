package io.casement.engine;

import io.casement.monitor.DataPath;
import io.casement.monitor.LinkCounts;

/** What one sender has queued here in one lane, and the credit that it is owed. */
final class Account {
    private final Connection connection;
    private final int lane;
    private final long limit;
    private long held;
    private long cleared;
    private long nextCreditAt;
    private long inlineMessages;
    private long inlineBytes;

    Account(Connection connection, int lane) {
        this.connection = connection;
        this.lane = lane;
        limit = connection.engine.settings.queueLimit();
        nextCreditAt = limit / 8;
    }

    long cleared() {
        return cleared;
    }

    long messages() {
        return inlineMessages;
    }

    long held() {
        return held;
    }

    /** Counts a message that is about to be queued. False, and the link has failed, if its sender has overspent. */
    boolean hold(int charge) {
        if (held + charge > limit) {
            connection.link.fail("its sender has gone past the queue limit of " + limit + " bytes");
            return false;
        }
        held += charge;
        return true;
    }

    /** Clears a message that was held. */
    void release(int charge) {
        held -= charge;
        clear(charge);
    }

    /** Counts and clears an inline message that was taken straight from the ring. */
    void pass(int length) {
        countInline(length);
        clear(Frames.HEADER_CHARGE + length);
    }

    void countInline(int length) {
        inlineMessages++;
        inlineBytes += length;
    }

    void addCounts(LinkCounts into) {
        into.addReceived(DataPath.INLINE, inlineMessages, inlineBytes);
    }

    private void clear(int charge) {
        cleared += charge;
        if (cleared >= nextCreditAt) {
            nextCreditAt = cleared + limit / 8;
            if (!connection.isLost()) {
                connection.link.sendControl(Frames.CREDIT + lane, cleared);
            }
        }
    }
}
