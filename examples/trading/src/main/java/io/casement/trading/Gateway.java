package io.casement.trading;

import io.casement.Claim;
import io.casement.Endpoint;
import io.casement.Message;
import io.casement.MessageHandler;
import io.casement.PeerLostException;
import io.casement.trading.sbe.FillEncoder;
import io.casement.trading.sbe.MarketCloseEncoder;
import io.casement.trading.sbe.OrderDecoder;
import io.casement.window.Window;
import java.lang.foreign.MemorySegment;
import java.util.stream.Stream;

/**
 * The order gateway: fills each order once, and keeps the accounts in a window for anyone to read. It ends with the
 * market.
 */
public final class Gateway implements MessageHandler {
    private final Window positions;
    private final long[][] accounts = new long[Market.ACCOUNTS][Market.ACCOUNT_WORDS];
    private final MemorySegment[] records =
            Stream.of(accounts).map(MemorySegment::ofArray).toArray(MemorySegment[]::new);
    private final OrderDecoder order = new OrderDecoder();
    private final FillEncoder fill = new FillEncoder();
    private int strategiesDone;

    private Gateway(Window positions) {
        this.positions = positions;
    }

    public static void main(String[] args) {
        try (Endpoint me = Endpoint.open(Market.DOMAIN, Market.GATEWAY);
                Window positions = Window.create(me, Market.POSITIONS, Market.offsetOf(Market.ACCOUNTS))) {
            Gateway gateway = new Gateway(positions);
            while (gateway.strategiesDone < Market.ACCOUNTS) {
                me.poll(gateway, 64, Market.PATIENCE);
            }
        }
    }

    @Override
    public void onMessage(Message message) {
        if (message.tag() == MarketCloseEncoder.TEMPLATE_ID) {
            strategiesDone++;
            return;
        }
        order.wrap(message.buffer(), 0, OrderDecoder.BLOCK_LENGTH, OrderDecoder.SCHEMA_VERSION);
        long[] account = accounts[order.account()];
        // A strategy that restarts may repeat the orders that were on their way when it died.
        if (order.number() > account[Market.LAST_ORDER]) {
            account[Market.LAST_ORDER] = order.number();
            account[Market.CASH] -= order.quantity() * order.price();
            account[Market.HOLDINGS + order.instrument()] += order.quantity();
            positions.putVersioned(Market.offsetOf(order.account()), records[order.account()]);
        }
        try {
            Claim claim = message.source().claim(FillEncoder.TEMPLATE_ID, FillEncoder.BLOCK_LENGTH);
            fill.wrap(claim.buffer(), 0).number(order.number());
            claim.commit();
        } catch (PeerLostException gone) {
            // Its successor reads the window.
        }
    }
}
