package io.casement.tests.host;

import static io.casement.tests.support.Payloads.number;
import static io.casement.tests.support.Sandbox.PATIENCE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatNullPointerException;

import io.casement.CompletionQueue;
import io.casement.Delivery;
import io.casement.Endpoint;
import io.casement.Position;
import io.casement.Publisher;
import io.casement.Subscriber;
import io.casement.tests.support.OneHost;
import io.casement.tests.support.Witness;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

/** A poll with no handler throws, and consumes nothing. */
class NullHandlerTest extends OneHost {
    private final Endpoint me = box.open("me");

    @Test
    void anEndpointKeepsItsNewsAndItsMessages() {
        box.open("other").connect("me", PATIENCE).send(1, number(1));
        Witness witness = new Witness();
        me.connect("other", PATIENCE);

        assertThatNullPointerException().isThrownBy(() -> me.poll(null));
        assertThat(witness.pollUntil(me, 2)).containsExactly("+other", "other:1");

        me.connect("me", PATIENCE).send(2, number(2));
        me.connect("me", PATIENCE).send(3, number(3));
        witness.pollUntil(me, 4);
        assertThatNullPointerException().isThrownBy(() -> me.poll(null, 1));
        assertThatNullPointerException().isThrownBy(() -> me.poll(null, 1, PATIENCE));
        assertThat(me.tryProbe(3)).isNotNull();
    }

    @Test
    void aSubscriberKeepsItsMessages() {
        Publisher publisher = Publisher.open(me, "t", 4096);
        Subscriber subscriber = Subscriber.open(me, "t", Position.OLDEST, Delivery.LOSSLESS, PATIENCE);
        List<Long> tags = new ArrayList<>();
        publisher.send(1, number(1));
        subscriber.poll(m -> tags.add(m.tag()));
        publisher.send(2, number(2));

        assertThatNullPointerException().isThrownBy(() -> subscriber.poll(null));

        subscriber.poll(m -> tags.add(m.tag()));
        assertThat(tags).containsExactly(1L, 2L);
    }

    @Test
    void aCompletionQueueKeepsItsEntries() {
        CompletionQueue completions = me.completions();
        me.connect("me", PATIENCE).startSend(1, number(1));

        assertThatNullPointerException().isThrownBy(() -> completions.poll(null));

        assertThat(completions.poll(_ -> {})).isOne();
    }
}
