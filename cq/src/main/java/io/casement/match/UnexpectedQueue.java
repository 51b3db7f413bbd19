package io.casement.match;

import io.casement.Inbox;
import io.casement.util.IntrusiveList;

/**
 * Queues the messages that are waiting for a receive. Each is listed under its source twice, by its tag and for any
 * tag. The oldest of each such list also holds a <i>turn</i> in its context, and when it leaves, the next joins the
 * back of the turns. So a receive from any source is round-robin, and no later arrival changes what a probe has
 * reported. A context has turns by tag only once something has looked for a tag from any source.
 */
final class UnexpectedQueue {
    private UnexpectedQueue() {}

    static void add(UnexpectedMessage message) {
        add(message, Inbox.ANY_TAG);
        add(message, message.tag);
    }

    /** Does nothing if the message is not queued. */
    static void remove(UnexpectedMessage message) {
        if (message.inSource.isLinked()) {
            Source source = message.sender();
            remove(source, message, Inbox.ANY_TAG);
            remove(source, message, message.tag);
        }
    }

    /** Gives a turn to each source's oldest message of each tag, in the order of their arrival. */
    @SuppressWarnings("ReferenceEquality")
    static void startTurnsByTag(MatchContext context) {
        context.hasTurnsByTag = true;
        UnexpectedMessage oldest = context.turns.first(Inbox.ANY_TAG);
        for (; oldest != null; oldest = oldest.inTurns.nextItem()) {
            for (UnexpectedMessage each = oldest; each != null; each = each.inSource.nextItem()) {
                if (each.inSourceByTag.list().first() == each) {
                    context.turns.open(each.tag).addInOrder(each.inTurnsByTag, message -> message.sequence);
                }
            }
        }
    }

    @SuppressWarnings("ReferenceEquality")
    private static void add(UnexpectedMessage message, long key) {
        Source source = message.sender();
        IntrusiveList<UnexpectedMessage> fromSource = source.unexpected.open(key);
        UnexpectedMessage oldest = fromSource.first();
        fromSource.addInOrder(place(message, key), each -> each.sequence);
        if (key != Inbox.ANY_TAG && !source.context.hasTurnsByTag) {
            return;
        }
        if (oldest == null) {
            source.context.turns.open(key).add(turn(message, key));
        } else if (fromSource.first() == message) {
            turn(oldest, key).list().replace(turn(oldest, key), turn(message, key));
        }
    }

    private static void remove(Source source, UnexpectedMessage message, long key) {
        IntrusiveList.Node<UnexpectedMessage> turn = turn(message, key);
        if (turn.isLinked()) {
            UnexpectedMessage next = place(message, key).nextItem();
            if (next != null) {
                turn.list().add(turn(next, key));
            }
            source.context.turns.remove(turn);
        }
        source.unexpected.remove(place(message, key));
    }

    private static IntrusiveList.Node<UnexpectedMessage> place(UnexpectedMessage message, long key) {
        return key == Inbox.ANY_TAG ? message.inSource : message.inSourceByTag;
    }

    private static IntrusiveList.Node<UnexpectedMessage> turn(UnexpectedMessage message, long key) {
        return key == Inbox.ANY_TAG ? message.inTurns : message.inTurnsByTag;
    }
}
