package io.casement.tests.host;

import static io.casement.tests.support.Payloads.assertPattern;
import static io.casement.tests.support.Payloads.buffer;
import static io.casement.tests.support.Payloads.number;
import static io.casement.tests.support.Payloads.pattern;
import static io.casement.tests.support.Sandbox.PATIENCE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.casement.Endpoint;
import io.casement.Group;
import io.casement.MessageHandler;
import io.casement.Peer;
import io.casement.Reservation;
import io.casement.WaitTimeoutException;
import io.casement.tests.support.OneHost;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What a handler does between two steps of a poll, with both ends on one thread so that the order is certain. */
class HandlerTest extends OneHost {
    private final Endpoint server = box.open("server", settings -> settings.withQueueLimit(1 << 20));
    private final Endpoint client = box.open("client", settings -> settings.withQueueLimit(1 << 20));
    private final Peer toServer = client.connect("server", PATIENCE);
    private final Peer toClient = server.connect("client", PATIENCE);

    @Test
    void aMessageStaysWholeWhileItsHandlerSleepsAndItsSenderGoesOn() {
        toServer.send(1, pattern(1, 1000));
        MessageHandler sleeper = message -> {
            assertThatThrownBy(() -> server.connect("absent", Duration.ofMillis(150)))
                    .isInstanceOf(WaitTimeoutException.class);
            for (int i = 0; i < 100; i++) {
                toServer.send(2, pattern(2, 1000));
            }
            assertPattern(message.segment(), 1, 1000);
        };

        assertThat(server.poll(sleeper, 1)).isOne();
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aHandlerThatDefersAndThenThrowsHasConsumedItsMessage(boolean queuedFirst) {
        toServer.send(1, number(1));
        if (queuedFirst) {
            server.probe(1);
        }
        assertThatThrownBy(() -> server.poll(message -> {
                    message.defer();
                    throw new ArithmeticException();
                }))
                .isInstanceOf(ArithmeticException.class);

        assertThat(server.tryProbe(1)).isNull();
    }

    @Test
    void aPeerIsHeldBackAgainOnceItsOwnBacklogHasGone() {
        MessageHandler replier = message -> message.source().send(1, buffer(128 * 1024));
        for (int i = 0; i < 4; i++) {
            toServer.send(0, number(i));
            toClient.send(0, number(i));
        }
        assertThat(List.of(server.poll(replier, 4), client.poll(replier, 4))).containsOnly(4);
        List<Reservation> replies =
                Stream.generate(() -> toClient.reserve(1)).limit(4).toList();
        toServer.send(0, number(4));
        assertThat(server.poll(_ -> {}, 1)).isOne();

        replies.forEach(Reservation::discard);
        client.progress();
        toServer.send(0, number(5));
        assertThat(server.poll(_ -> {}, 1)).isZero();

        for (int i = 0; i < 4; i++) {
            toServer.reserve(1).discard();
        }
        assertThat(server.poll(_ -> {}, 1, PATIENCE)).isOne();
    }

    @Test
    void aThreadWhoseHandlerOnceUsedTheBacklogMayCloseWhileAnotherWaits() throws InterruptedException {
        toServer.send(1, number(1));
        assertThat(server.poll(message -> message.source().sendWithData(2, 3, number(4))))
                .isOne();
        Thread next = Thread.ofPlatform()
                .start(() -> assertThatThrownBy(() -> {
                            toClient.send(5, number(5));
                            server.receive(9, number(0));
                        })
                        .hasMessageContaining("closed"));
        toServer.receive(5, number(0));

        server.close();
        assertThat(next.join(PATIENCE)).isTrue();
    }

    @Test
    void theNullRankHasNoClaimUntilOneIsMade() {
        try (Group alone = Group.of(server, List.of("server"), PATIENCE)) {
            assertThatThrownBy(alone.peer(Group.NO_RANK)::currentClaim).hasMessageContaining("No claim is open");
        }
    }
}
