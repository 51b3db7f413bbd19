package io.casement.engine;

/** What one sender has queued here in one lane, and the credit that it is owed. */
final class Account {
    private final Connection connection;
    private final int lane;
    private final long limit;
    private long held;
    private long cleared;
    private long nextCreditAt;

    Account(Connection connection, int lane) {
        this.connection = connection;
        this.lane = lane;
        limit = connection.engine.settings.queueLimit();
        nextCreditAt = limit / 8;
    }

    long cleared() {
        return cleared;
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

    /** Clears a message that was taken straight from the ring. */
    void clear(int charge) {
        cleared += charge;
        if (cleared >= nextCreditAt) {
            nextCreditAt = cleared + limit / 8;
            if (!connection.isLost()) {
                connection.link.sendControl(Frames.CREDIT + lane, cleared);
            }
        }
    }
}
