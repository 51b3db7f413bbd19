package io.casement.tests.support;

import io.casement.Endpoint;
import io.casement.Message;
import io.casement.MessageHandler;
import io.casement.Peer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** A handler that writes down what it is told: {@code +name}, {@code name:tag} and {@code -name}. */
public class Witness implements MessageHandler {
    public final List<String> events = new ArrayList<>();

    @Override
    public void onMessage(Message message) {
        events.add(message.source().name() + ":" + message.tag());
    }

    @Override
    public void onPeerJoined(Peer peer) {
        events.add("+" + peer.name());
    }

    @Override
    public void onPeerLost(Peer peer) {
        events.add("-" + peer.name());
    }

    public List<String> pollUntil(Endpoint endpoint, int eventCount) {
        Eventually.until(() -> {
            endpoint.poll(this, 1, Duration.ofMillis(1));
            return events.size() >= eventCount;
        });
        return events;
    }
}
