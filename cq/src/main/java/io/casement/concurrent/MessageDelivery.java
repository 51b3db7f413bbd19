package io.casement.concurrent;

import io.casement.ConcurrentHandler;
import io.casement.Message;
import io.casement.MessageHandler;
import io.casement.MessageTooLongException;
import io.casement.Peer;
import io.casement.Reservation;
import io.casement.shm.memory.MappedBuffer;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.Executor;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Polls the plain endpoint for the user's handler, which it runs in place or through a mailbox for each peer name. */
final class MessageDelivery implements MessageHandler {
    private final SharedEndpoint shared;
    private final Function<Peer, PeerProxy> proxies;
    private final ConcurrentHandler handler;

    /** Null if the handler runs on the agent's thread. */
    private final @Nullable Executor executor;

    /** By name, so that a successor's join cannot overtake its predecessor's last events. */
    private final Map<String, Mailbox> mailboxes = new HashMap<>();

    private final ReceivedMessage inPlace = new ReceivedMessage();

    MessageDelivery(
            SharedEndpoint shared,
            Function<Peer, PeerProxy> proxies,
            ConcurrentHandler handler,
            @Nullable Executor executor) {
        this.shared = shared;
        this.proxies = proxies;
        this.handler = handler;
        this.executor = executor;
    }

    /** Returns the number of messages consumed. */
    int poll() {
        try {
            return shared.plain.poll(this);
        } catch (MessageTooLongException e) {
            // Nothing else can receive it, and it would hold up its sender's later messages for ever.
            Reservation tooLong = e.source().tryReserve(e.tag());
            if (tooLong != null) {
                tooLong.discard();
                shared.report("A message was discarded. Raise casement.queue.limit", e);
            }
            return 1;
        }
    }

    @Override
    public void onMessage(Message message) {
        PeerProxy source = proxies.apply(message.source());
        Mailbox mailbox = mailboxOf(source);
        if (mailbox == null) {
            deliver(inPlace.open(source, message, null));
        } else if (mailbox.isFull()) {
            message.defer();
        } else {
            MappedBuffer copy = mailbox.copyOf(message.buffer());
            ReceivedMessage copied = new ReceivedMessage().open(source, message, copy);
            mailbox.add(() -> deliver(copied), copy);
        }
    }

    @Override
    public void onPeerJoined(Peer peer) {
        PeerProxy proxy = proxies.apply(peer);
        Mailbox.report(shared, mailboxOf(proxy), () -> handler.onPeerJoined(proxy));
    }

    @Override
    public void onPeerLost(Peer peer) {
        PeerProxy proxy = proxies.apply(peer);
        mailboxes.values().removeIf(Mailbox::isIdle);
        Mailbox.report(shared, mailboxOf(proxy), () -> handler.onPeerLost(proxy));
    }

    private @Nullable Mailbox mailboxOf(PeerProxy peer) {
        Executor chosen = executor;
        return chosen == null ? null : mailboxes.computeIfAbsent(peer.name(), _ -> new Mailbox(shared, chosen));
    }

    /** Returns true, since a concurrent handler cannot defer. */
    private boolean deliver(ReceivedMessage message) {
        Throwable thrown = null;
        try {
            handler.onMessage(message);
        } catch (Throwable e) {
            thrown = e;
            shared.report("The handler of " + message + " threw", e);
        }
        try {
            message.close(thrown);
        } catch (RuntimeException e) {
            shared.report("The call of " + message + " could not be failed", e);
        }
        return true;
    }
}
