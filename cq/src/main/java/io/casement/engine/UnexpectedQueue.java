package io.casement.engine;

import io.casement.Inbox;
import io.casement.util.Chain;
import org.jspecify.annotations.Nullable;

/**
 * The messages that are waiting for a receive. Each is listed under its sender twice, by its tag and for any tag. The
 * oldest of each such list also holds a <i>turn</i> in its context, and when it goes the next one joins the back. So
 * any-source is round-robin, and nothing that arrives later can change what a probe has reported.
 */
final class UnexpectedQueue {
    private UnexpectedQueue() {}

    /** What a receive would get. {@code source} is null for any. */
    static @Nullable Arrival find(Context context, @Nullable Route source, long tag) {
        return (source == null ? context.turns : source.arrivals).first(tag);
    }

    static void add(Arrival arrival) {
        add(arrival, Inbox.ANY_TAG);
        add(arrival, arrival.tag);
    }

    /** Does nothing if the message is not queued. */
    static void remove(Arrival arrival) {
        if (arrival.inSender.isLinked()) {
            remove(arrival, Inbox.ANY_TAG);
            remove(arrival, arrival.tag);
        }
    }

    @SuppressWarnings("ReferenceEquality")
    private static void add(Arrival arrival, long key) {
        Route route = arrival.route();
        Chain<Arrival> fromSender = route.arrivals.open(key);
        Arrival oldest = fromSender.first();
        fromSender.addInOrder(place(arrival, key), each -> each.sequence);
        if (oldest == null) {
            route.context.turns.open(key).add(turn(arrival, key));
        } else if (fromSender.first() == arrival) {
            turn(oldest, key).chain().replace(turn(oldest, key), turn(arrival, key));
        }
    }

    private static void remove(Arrival arrival, long key) {
        Route route = arrival.route();
        Chain.Node<Arrival> turn = turn(arrival, key);
        if (turn.isLinked()) {
            Arrival next = place(arrival, key).nextItem();
            if (next != null) {
                turn.chain().add(turn(next, key));
            }
            route.context.turns.remove(turn);
        }
        route.arrivals.remove(place(arrival, key));
    }

    private static Chain.Node<Arrival> place(Arrival arrival, long key) {
        return key == Inbox.ANY_TAG ? arrival.inSender : arrival.inSenderByTag;
    }

    private static Chain.Node<Arrival> turn(Arrival arrival, long key) {
        return key == Inbox.ANY_TAG ? arrival.inTurns : arrival.inTurnsByTag;
    }
}
