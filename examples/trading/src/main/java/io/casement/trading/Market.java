package io.casement.trading;

import io.casement.window.Window;
import java.time.Duration;

/** What the processes agree on. */
final class Market {
    static final String DOMAIN = "trading";
    static final String QUOTES = "quotes";
    static final String GATEWAY = "gateway";
    static final String POSITIONS = "positions";
    static final int INSTRUMENTS = 8;
    static final int ACCOUNTS = 2;
    static final Duration PATIENCE = Duration.ofMinutes(1);

    /**
     * An account is a versioned record of longs: its last order's number, its cash, and what it holds of each
     * instrument.
     */
    static final int LAST_ORDER = 0;

    static final int CASH = 1;
    static final int HOLDINGS = 2;
    static final int ACCOUNT_WORDS = HOLDINGS + INSTRUMENTS;

    private Market() {}

    static long offsetOf(int account) {
        return account * (Window.VERSION_BYTES + (long) ACCOUNT_WORDS * Long.BYTES);
    }
}
