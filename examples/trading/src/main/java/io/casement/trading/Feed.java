package io.casement.trading;

import io.casement.Claim;
import io.casement.Endpoint;
import io.casement.Publisher;
import io.casement.trading.sbe.MarketCloseEncoder;
import io.casement.trading.sbe.QuoteEncoder;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.SplittableRandom;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;

/**
 * The feed handler: publishes a random walk of quotes, and then the close. Arguments: how many, and how many a second.
 */
public final class Feed {
    /** Small, so that a strategy that restarts needs the journal. */
    private static final long LOG_BYTES = 64 * 1024;

    private Feed() {}

    public static void main(String[] args) throws InterruptedException {
        long count = Long.parseLong(args[0]);
        long nanosEach = TimeUnit.SECONDS.toNanos(1) / Long.parseLong(args[1]);
        try (Endpoint me = Endpoint.open(Market.DOMAIN, "feed");
                Publisher quotes = Publisher.open(me, Market.QUOTES, LOG_BYTES)) {
            // The market opens once the recorder and the strategies are there.
            while (quotes.subscriptions().size() < 1 + Market.ACCOUNTS) {
                Thread.sleep(10);
            }
            QuoteEncoder quote = new QuoteEncoder();
            SplittableRandom random = new SplittableRandom(1);
            long[] prices = new long[Market.INSTRUMENTS];
            Arrays.fill(prices, 1_000_000);
            long start = System.nanoTime();
            for (long i = 0; i < count; i++) {
                LockSupport.parkNanos(start + i * nanosEach - System.nanoTime());
                int instrument = random.nextInt(Market.INSTRUMENTS);
                prices[instrument] += random.nextInt(-10, 11);
                Claim claim = quotes.claim(QuoteEncoder.TEMPLATE_ID, QuoteEncoder.BLOCK_LENGTH);
                quote.wrap(claim.buffer(), 0)
                        .instrument(instrument)
                        .bid(prices[instrument] - 1)
                        .ask(prices[instrument] + 1);
                claim.commit();
            }
            quotes.send(MarketCloseEncoder.TEMPLATE_ID, MemorySegment.NULL);
            while (quotes.recorded() < quotes.sequence()) {
                Thread.sleep(10);
            }
            System.out.println("Published and recorded " + count + " quotes");
        }
    }
}
