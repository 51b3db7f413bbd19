package io.casement.tests.contract;

import static io.casement.tests.support.Payloads.LARGE;
import static io.casement.tests.support.Payloads.assertPattern;
import static io.casement.tests.support.Payloads.buffer;
import static io.casement.tests.support.Payloads.fill;
import static io.casement.tests.support.Payloads.number;
import static io.casement.tests.support.Payloads.pattern;
import static io.casement.tests.support.Payloads.receiveNumber;
import static io.casement.tests.support.Sandbox.PATIENCE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.casement.Claim;
import io.casement.Endpoint;
import io.casement.Message;
import io.casement.MessageHandler;
import io.casement.MessageTooLongException;
import io.casement.Peer;
import io.casement.tests.support.CSide;
import io.casement.tests.support.Carrier;
import io.casement.tests.support.Child;
import io.casement.tests.support.Contract;
import io.casement.tests.support.Eventually;
import io.casement.tests.support.Witness;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Contract.AlsoOver(Carrier.TINY_RINGS)
class PollTest extends Contract {
    @AlsoInC(CSide.OTHERS)
    @Test
    void tellsEachLifeInOrderEvenIfAllAreOverBeforeItLooks() throws Exception {
        Child server = box.spawn("server", me -> {
            Child.pauseAt("open");
            assertThat(new Witness().pollUntil(me, 8))
                    .containsExactly("+c", "c:0", "c:1", "-c", "+c", "c:2", "c:3", "-c");
        });
        server.expect("open");
        if (carrier.sharesMemory()) {
            // Between hosts it takes the server's own process to accept a link.
            server.stop();
        }
        for (int life = 0; life < 2; life++) {
            try (Endpoint client = box.open("c")) {
                Peer peer = client.connect("server", PATIENCE);
                peer.send(2 * life, number(0));
                peer.send(2 * life + 1, number(0));
            }
        }
        server.resume();
        server.proceed();
        server.awaitSuccess();
    }

    @AlsoInC
    @Test
    void keepsSendOrderAcrossSizesAndForwardsInPlace() throws Exception {
        Child echo = box.spawn("echo", me -> {
            for (int handled = 0; handled < 40; ) {
                handled += me.poll(m -> m.source().send(m.tag(), m.buffer(), 0, (int) m.length()), 7, PATIENCE);
            }
        });
        Endpoint me = box.open("main");
        Peer peer = me.connect("echo", PATIENCE);
        for (int i = 0; i < 40; i++) {
            peer.send(i, pattern(i, i % 5 == 1 ? LARGE : i));
        }
        AtomicLong next = new AtomicLong();
        while (next.get() < 40) {
            me.poll(
                    m -> {
                        assertThat(m.tag()).isEqualTo(next.getAndIncrement());
                        assertThat(m.segment().isReadOnly()).isTrue();
                        assertPattern(m.segment(), m.tag(), m.tag() % 5 == 1 ? LARGE : m.tag());
                    },
                    3,
                    PATIENCE);
        }
        echo.awaitSuccess();
    }

    /** The exception reaches the caller of {@code poll}, and no other message is lost or repeated. */
    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aHandlerThatThrowsConsumesThatMessageAlone(boolean queuedFirst) {
        Endpoint me = box.open("me");
        Peer peer = box.open("other").connect("me", PATIENCE);
        new Witness().pollUntil(me, 1);
        for (int tag = 0; tag < 4; tag++) {
            peer.send(tag, number(0));
        }
        box.awaitArrival(peer);
        Eventually.until(() -> !queuedFirst || me.tryProbe(3) != null);
        List<Long> tags = new ArrayList<>();
        MessageHandler handler = m -> {
            tags.add(m.tag());
            if (m.tag() == 1) {
                throw new ArithmeticException("from the handler");
            }
        };
        assertThatThrownBy(() -> me.poll(handler)).hasMessage("from the handler");
        assertThat(me.poll(handler)).isEqualTo(2);
        assertThat(tags).containsExactly(0L, 1L, 2L, 3L);
    }

    /** Both peers send from inside {@code poll}, which would deadlock if a handler waited for room. */
    @Test
    void handlersSendAndClaimWithBothRingsFull() throws Exception {
        Child a = box.spawn("a", me -> fillThenAnswer(me, "b"));
        Child b = box.spawn("b", me -> fillThenAnswer(me, "a"));
        for (String step : List.of("connected", "full")) {
            a.expect(step);
            b.expect(step);
            a.proceed();
            b.proceed();
        }
        a.awaitSuccess();
        b.awaitSuccess();
    }

    private static void fillThenAnswer(Endpoint me, String other) throws IOException {
        Peer peer = me.connect(other, PATIENCE);
        Child.pauseAt("connected");
        long questions = fill(peer, 0, 0);
        Child.pauseAt("full");
        long[] next = new long[3];
        while (next[2] < questions) {
            me.poll(m -> {
                long number = m.buffer().getLong(0);
                assertThat(number).isEqualTo(next[(int) m.tag()]++);
                if (m.tag() == 0) {
                    peer.send(1, number(number));
                    Claim claim = peer.claim(2, 100);
                    claim.buffer().putLong(0, number);
                    claim.commit(8);
                }
            });
        }
        assertThat(next).containsOnly(questions);
    }

    @AlsoInC
    @Test
    void aPeerThatReadsNoRepliesIsHeldBackAndOthersAreNot() {
        Endpoint server = box.open("server", settings -> settings.withQueueLimit(16 * 1024));
        Endpoint deaf = box.open("deaf");
        Peer fromDeaf = deaf.connect("server", PATIENCE);
        // A C endpoint's connect returns before the server has the link.
        server.connect("deaf", PATIENCE);
        MessageHandler echo = m -> m.source().send(1, m.segment());
        long sent = 0;
        do {
            sent = fill(fromDeaf, 1, sent);
            box.awaitArrival(fromDeaf);
        } while (server.poll(echo) > 0);

        Endpoint other = box.open("other");
        other.connect("server", PATIENCE).send(1, number(-1));
        assertThat(server.poll(echo, 10, PATIENCE)).isOne();
        assertThat(receiveNumber(other, 1)).isEqualTo(-1);
        for (long i = 0; i < sent; i++) {
            Eventually.until(() -> server.poll(echo) >= 0 && deaf.tryProbe(1) != null);
            assertThat(receiveNumber(deaf, 1)).isEqualTo(i);
        }
    }

    @AlsoInC
    @Test
    void peersWhoseBacklogsAreBothHalfFullDoNotWaitForEachOther() {
        List<Endpoint> both = Stream.of("a", "b")
                .map(name -> box.open(name, settings -> settings.withQueueLimit(1 << 20)))
                .toList();
        for (int i = 0; i < 7; i++) {
            both.get(0).connect("b", PATIENCE).send(0, number(i));
            both.get(1).connect("a", PATIENCE).send(0, number(i));
        }
        AtomicInteger replies = new AtomicInteger();
        MessageHandler handler = m -> {
            if (m.tag() == 0) {
                m.source().send(1, buffer(128 * 1024));
            } else {
                replies.incrementAndGet();
            }
        };
        Eventually.until(() -> {
            both.forEach(endpoint -> endpoint.poll(handler));
            return replies.get() == 14;
        });
    }

    @AlsoInC(CSide.OTHERS)
    @Test
    void aSendStartedFromAMessageOutlastsTheHandler() {
        Endpoint relay = box.open("relay");
        Endpoint sink = box.open("sink");
        Peer toSink = relay.connect("sink", PATIENCE);
        Peer toRelay = box.open("source").connect("relay", PATIENCE);
        long filler = fill(toSink, 0, 0);
        for (long i = 0; i < 2 * filler; i++) {
            toRelay.send(1, number(i));
            assertThat(relay.poll(m -> toSink.startSend(1, m.buffer(), 0, 8), 1, PATIENCE))
                    .isOne();
        }
        for (long i = 0; i < 2 * filler; i++) {
            Eventually.until(() -> relay.progress() >= 0 && sink.tryProbe(1) != null);
            assertThat(receiveNumber(sink, 1)).isEqualTo(i);
        }
    }

    @Test
    void aWithdrawalSeenInsideAHandlerDoesNotTakeItsMessage() {
        Endpoint me = box.open("me");
        Endpoint other = box.open("other");
        Peer peer = other.connect("me", PATIENCE);
        long receive = me.startReceive(1, buffer(LARGE));
        long large = peer.startSend(1, MemorySegment.ofArray(new byte[LARGE]));
        peer.send(1, number(7));
        Eventually.get(() -> me.tryProbe(1));
        assertThat(other.completions().cancel(large)).isTrue();

        List<Long> seen = new ArrayList<>();
        me.poll(m -> {
            m.source().tryHandOver(2, me.allocate(8));
            seen.add(m.buffer().getLong(0));
        });
        assertThat(seen.size() + (me.completions().test(receive) == null ? 0 : 1))
                .isOne();
    }

    @Test
    void aBacklogThatOverflowsOrIsNeverTakenIsReported() {
        Endpoint server = box.open("server", settings -> settings.withQueueLimit(4096));
        box.open("deaf").connect("server", PATIENCE).send(1, number(0));
        assertThatThrownBy(() -> server.poll(
                        m -> LongStream.range(0, 10_000).forEach(i -> m.source().send(1, number(i))), 1, PATIENCE))
                .hasMessageContainingAll("backlog", "casement.queue.limit");
        assertThatThrownBy(server::close).hasMessageContaining("still in the backlog");
    }

    @Test
    void aDeferredMessageComesAgainBeforeItsSendersNext() {
        Endpoint me = box.open("me");
        Peer a = box.open("a").connect("me", PATIENCE);
        Peer b = box.open("b").connect("me", PATIENCE);
        Witness witness = new Witness();
        witness.pollUntil(me, 2).clear();
        a.send(1, number(0));
        a.send(2, number(0));
        AtomicInteger deferrals = new AtomicInteger();
        MessageHandler fussy = m -> {
            if (m.tag() == 1) {
                deferrals.incrementAndGet();
                m.defer();
            } else {
                witness.onMessage(m);
            }
        };
        assertThat(me.poll(fussy, 10, PATIENCE)).isZero();
        b.send(3, number(0));
        box.awaitArrival(b);
        assertThat(me.poll(fussy)).isOne();

        assertThat(deferrals).hasValue(2);
        assertThat(witness.pollUntil(me, 3)).containsExactly("b:3", "a:1", "a:2");
    }

    @Test
    void aMessagePastTheLimitIsLeftForReceive() {
        Endpoint me = box.open("me", settings -> settings.withQueueLimit(64 * 1024));
        Peer big = box.open("big").connect("me", PATIENCE);
        big.startSend(1, buffer(LARGE));
        big.send(2, number(0));
        Peer small = box.open("small").connect("me", PATIENCE);
        small.send(3, number(0));
        box.awaitArrival(big, small);
        Witness witness = new Witness();

        assertThatThrownBy(() -> me.poll(witness, 10, PATIENCE))
                .isInstanceOf(MessageTooLongException.class)
                .hasMessageContainingAll(LARGE + " bytes", "65536");
        assertThat(witness.events).containsExactlyInAnyOrder("+big", "+small", "small:3");
        me.reserve(1).discard();
        assertThat(witness.pollUntil(me, 4)).endsWith("big:2");
    }

    @Test
    void aHandlerMayNotReceiveOrKeepItsMessageButMayClose() {
        Endpoint me = box.open("me");
        Peer self = me.connect("me", PATIENCE);
        self.send(1, number(0));
        self.send(2, number(0));
        AtomicReference<Message> kept = new AtomicReference<>();
        me.poll(
                m -> {
                    kept.set(m);
                    assertThatThrownBy(() -> me.receive(2, buffer(8))).hasMessageContaining("handler");
                    assertThatThrownBy(() -> me.poll(_ -> {})).hasMessageContaining("handler");
                },
                1);
        assertThatThrownBy(kept.get()::buffer).hasMessageContaining("until its handler returns");
        assertThat(me.poll(_ -> me.close())).isOne();
    }
}
