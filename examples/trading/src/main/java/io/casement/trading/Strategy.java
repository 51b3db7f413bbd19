package io.casement.trading;

import io.casement.Claim;
import io.casement.Delivery;
import io.casement.Endpoint;
import io.casement.Gap;
import io.casement.Message;
import io.casement.MessageHandler;
import io.casement.Peer;
import io.casement.Position;
import io.casement.Subscriber;
import io.casement.TopicHandler;
import io.casement.TopicMessage;
import io.casement.journal.Journal;
import io.casement.trading.sbe.FillDecoder;
import io.casement.trading.sbe.MarketCloseEncoder;
import io.casement.trading.sbe.OrderEncoder;
import io.casement.trading.sbe.QuoteDecoder;
import io.casement.window.Window;
import java.lang.foreign.MemorySegment;
import java.nio.file.Path;
import java.util.Arrays;

/**
 * Trades against each instrument's moving average. Its state follows from the quotes alone, so after a restart it
 * rebuilds that from the journal, and sends only the orders that the gateway has not had. Arguments: its account, and
 * the journal.
 */
public final class Strategy implements TopicHandler, MessageHandler {
    private static final int SMOOTHING = 16;
    private static final int THRESHOLD = 25;

    private final int account;
    private final Peer gateway;
    private final QuoteDecoder quote = new QuoteDecoder();
    private final OrderEncoder order = new OrderEncoder();
    private final FillDecoder fill = new FillDecoder();
    private final long[] averages = new long[Market.INSTRUMENTS];
    private final int[] holdings = new int[Market.INSTRUMENTS];
    private long quotes;
    private long orders;
    private long filled;
    private boolean marketClosed;

    private Strategy(int account, Peer gateway, long filled) {
        this.account = account;
        this.gateway = gateway;
        this.filled = filled;
    }

    public static void main(String[] args) {
        int account = Integer.parseInt(args[0]);
        long[] record = new long[Market.ACCOUNT_WORDS];
        try (Endpoint me = Endpoint.open(Market.DOMAIN, "strategy-" + account)) {
            Peer gateway = me.connect(Market.GATEWAY, Market.PATIENCE);
            Window positions = Window.attachReadOnly(gateway, Market.POSITIONS, Market.PATIENCE);
            positions.getVersioned(Market.offsetOf(account), MemorySegment.ofArray(record));
            Strategy strategy = new Strategy(account, gateway, record[Market.LAST_ORDER]);
            System.out.println("Starting with " + strategy.filled + " orders filled");

            Subscriber quotes =
                    Journal.subscribe(me, Path.of(args[1]), Position.OLDEST, Delivery.LOSSLESS, Market.PATIENCE);
            while (!strategy.marketClosed || strategy.filled < strategy.orders) {
                me.awaitInput(Market.PATIENCE);
                quotes.poll(strategy);
                me.poll(strategy);
            }

            positions.getVersioned(Market.offsetOf(account), MemorySegment.ofArray(record));
            System.out.println("Closed after " + strategy.quotes + " quotes: averages "
                    + Arrays.toString(strategy.averages) + ", holdings " + Arrays.toString(strategy.holdings)
                    + ", account " + Arrays.toString(record));
            gateway.send(MarketCloseEncoder.TEMPLATE_ID, MemorySegment.NULL);
        }
    }

    @Override
    public void onMessage(TopicMessage message) {
        marketClosed = message.tag() == MarketCloseEncoder.TEMPLATE_ID;
        if (marketClosed) {
            return;
        }
        quote.wrap(message.buffer(), 0, QuoteDecoder.BLOCK_LENGTH, QuoteDecoder.SCHEMA_VERSION);
        int instrument = quote.instrument();
        long middle = (quote.bid() + quote.ask()) / 2;
        long average = averages[instrument] == 0 ? middle : averages[instrument];
        averages[instrument] = average + (middle - average) / SMOOTHING;
        int wanted = Math.abs(middle - average) < THRESHOLD ? holdings[instrument] : Long.signum(average - middle);
        if (wanted != holdings[instrument]) {
            trade(instrument, wanted - holdings[instrument]);
        }
        if (++quotes % 10_000 == 0) {
            System.out.println("Seen " + quotes + " quotes");
        }
    }

    @Override
    public void onGap(Gap gap) {
        throw new IllegalStateException("Cannot trade with quotes missing: " + gap);
    }

    @Override
    public void onMessage(Message message) {
        filled = fill.wrap(message.buffer(), 0, FillDecoder.BLOCK_LENGTH, FillDecoder.SCHEMA_VERSION)
                .number();
    }

    @Override
    public void onPeerLost(Peer peer) {
        throw new IllegalStateException("The gateway has gone");
    }

    private void trade(int instrument, int quantity) {
        holdings[instrument] += quantity;
        if (++orders > filled) {
            Claim claim = gateway.claim(OrderEncoder.TEMPLATE_ID, OrderEncoder.BLOCK_LENGTH);
            order.wrap(claim.buffer(), 0)
                    .number(orders)
                    .account(account)
                    .instrument(instrument)
                    .quantity(quantity)
                    .price(quantity > 0 ? quote.ask() : quote.bid());
            claim.commit();
        }
    }
}
