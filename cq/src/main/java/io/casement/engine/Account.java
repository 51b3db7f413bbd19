package io.casement.engine;

import io.casement.inline.Tally;
import io.casement.monitor.DataPath;
import io.casement.monitor.LinkCounts;

/**
 * What one sender has queued here in one lane, and the credit that it is owed. That is worked out from the counts, so a
 * message that is taken in place costs nothing more than its counting.
 */
final class Account {
    /** The inline messages that have left the ring. */
    final Tally inline = new Tally();

    private final Connection connection;
    private final int lane;
    private final long limit;
    private long offersAndGifts;
    private long held;
    private long nextCreditAt;

    Account(Connection connection, int lane) {
        this.connection = connection;
        this.lane = lane;
        limit = connection.engine.settings.queueLimit();
        nextCreditAt = limit / 8;
    }

    long held() {
        return held;
    }

    /** For a message that is about to be queued. False, and the link has failed, if its sender has overspent. */
    boolean hold(int charge) {
        if (held + charge > limit) {
            connection.link.fail("its sender has gone past the queue limit of " + limit + " bytes");
            return false;
        }
        held += charge;
        return true;
    }

    /** As {@link #hold}, for an offer or a gift, which this also counts. */
    boolean holdHeader() {
        offersAndGifts++;
        return hold(Frames.HEADER_CHARGE);
    }

    /** Clears a message that was held. */
    void release(int charge) {
        held -= charge;
        settle();
    }

    /** Sends credit if enough is owed, and has the reader ask again before that can next be so. */
    void settle() {
        long cleared = Frames.chargeFor(inline, offersAndGifts) - held;
        if (cleared >= nextCreditAt) {
            nextCreditAt = cleared + limit / 8;
            if (!connection.isLost()) {
                connection.link.sendControl(Frames.CREDIT + lane, cleared);
            }
        }
        connection.reader.checkpointWithin((nextCreditAt - cleared) / Frames.MAX_CHARGE_PER_BYTE);
    }

    void addCounts(LinkCounts into) {
        into.addReceived(DataPath.INLINE, inline.messages(), inline.bytes());
    }
}
