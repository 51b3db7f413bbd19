package io.casement.tests.host;

import static io.casement.tests.support.Payloads.buffer;
import static io.casement.tests.support.Rings.LONGEST;
import static io.casement.tests.support.Rings.MINIMUM;
import static io.casement.tests.support.Rings.NOMINAL;
import static io.casement.tests.support.Rings.memoryOf;
import static io.casement.tests.support.Rings.message;
import static io.casement.tests.support.Sandbox.PATIENCE;
import static org.assertj.core.api.Assertions.assertThat;

import io.casement.Endpoint;
import io.casement.Peer;
import io.casement.SendStatus;
import io.casement.SharedBuffer;
import io.casement.tests.support.Child;
import io.casement.tests.support.Counters;
import io.casement.tests.support.Eventually;
import io.casement.tests.support.OneHost;
import io.casement.tests.support.Rings;
import io.casement.tests.support.Sandbox;
import java.lang.foreign.MemorySegment;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ElasticRingTest extends OneHost {
    private static final Sandbox.Tuning ELASTIC = settings -> settings;
    private static final Sandbox.Tuning FIXED = settings -> settings.withRingSize(NOMINAL);
    private static final List<Integer> LENGTHS = List.of(0, 100, 4000, 20_000, LONGEST);

    private int pairs;

    /** Both ends of a new link. One thread drives them, so that it alone decides what has been read. */
    private final class Pair implements AutoCloseable {
        private final Endpoint writer;
        private final Endpoint reader;
        private final Peer out;
        private final Peer in;
        private final Path link;
        private final long minimal;
        private final MemorySegment into = buffer(LONGEST);
        private final Queue<Integer> unread = new ArrayDeque<>();
        private long sent;

        Pair(Sandbox.Tuning tuning) {
            writer = box.open("writer" + pairs, tuning);
            reader = box.open("reader" + pairs++, tuning);
            List<Path> others = Rings.links(box.root());
            out = writer.connect(reader.name(), PATIENCE);
            in = reader.connect(writer.name(), PATIENCE);
            link = Rings.links(box.root()).stream()
                    .filter(each -> !others.contains(each))
                    .findFirst()
                    .orElseThrow();
            minimal = memoryOf(link);
        }

        boolean trySend(int length) {
            boolean fits = out.trySend(sent, message(sent, length)) == SendStatus.OK;
            if (fits) {
                unread.add(length);
                sent++;
            }
            return fits;
        }

        void send(int count, int length) {
            for (int i = 0; i < count; i++) {
                assertThat(trySend(length)).as("room for %d of %d", i, count).isTrue();
            }
        }

        void drain() {
            while (!unread.isEmpty()) {
                Rings.receive(in, sent - unread.size(), unread.remove(), into);
            }
        }

        void pass(int count, int length) {
            for (int i = 0; i < count; i++) {
                send(1, length);
                drain();
            }
        }

        /** Sends while nothing is read, then checks what arrives. Gives how many fitted. */
        int burst(int length, int most) {
            int count = 0;
            while (count < most && trySend(length)) {
                count++;
            }
            drain();
            return count;
        }

        void streamUntilGrown() {
            Eventually.until(() -> {
                pass(50, LONGEST);
                return memoryOf(link) > minimal + Rings.GROWN;
            });
        }

        @Override
        public void close() {
            writer.close();
            reader.close();
        }
    }

    @Test
    void aLinkStartsSmallAndStaysSoWhileItsReaderKeepsUpWithATrickle() {
        Pair pair = new Pair(ELASTIC);
        pair.pass(2000, 100);

        assertThat(pair.out.maxInlineLength()).isEqualTo(LONGEST);
        assertThat(Rings.sizeAfter(pair.writer, pair.out, pair.sent)).isLessThan(NOMINAL / 2);
        assertThat(pair.minimal).isLessThanOrEqualTo(128 * 1024);
    }

    /** The offsets are in records of 1 KiB, and lie around the ends of the smallest ring and of the fixed one. */
    @ParameterizedTest
    @ValueSource(ints = {0, 1, 20, 33, 35, 70, 255})
    void aBurstThatFitsAFixedRingFitsFromAnyOffset(int offset) {
        for (int length : LENGTHS) {
            try (Pair fixed = new Pair(FIXED);
                    Pair elastic = new Pair(ELASTIC)) {
                // The second burst meets what the first has left, and messages that have not been read.
                for (int waiting : new int[] {0, 9}) {
                    for (Pair pair : List.of(fixed, elastic)) {
                        pair.pass(offset, 1000);
                        pair.send(waiting, 1000);
                    }
                    int fitted = fixed.burst(length, Integer.MAX_VALUE);
                    assertThat(elastic.burst(length, fitted))
                            .as("messages of %d bytes behind %d others", length, waiting)
                            .isEqualTo(fitted);
                }
            }
        }
    }

    @Test
    void aBurstThatFitsAFixedRingFitsOneThatHasGrownOrShrunk() throws Exception {
        record Case(Pair pair, int length, int fitted) {}
        List<Case> cases = new ArrayList<>();
        for (int length : LENGTHS) {
            int fitted;
            try (Pair fixed = new Pair(FIXED)) {
                fitted = fixed.burst(length, Integer.MAX_VALUE);
            }
            Pair streamed = new Pair(ELASTIC);
            streamed.streamUntilGrown();
            assertThat(streamed.burst(length, fitted)).as("grown").isEqualTo(fitted);
            cases.add(new Case(streamed, length, fitted));
            for (int offset : new int[] {40, 200}) {
                Pair burst = new Pair(ELASTIC);
                burst.send(offset, 1000);
                burst.drain();
                cases.add(new Case(burst, length, fitted));
            }
        }
        for (Case each : cases) {
            Rings.awaitShrinking(each.pair.writer, each.pair.out, each.pair.sent);
            assertThat(each.pair.burst(each.length, each.fitted))
                    .as("messages of %d bytes from %s, shrunk", each.length, each.pair.writer)
                    .isEqualTo(each.fitted);
        }
    }

    /** The elastic ring shows that the stream was fast enough, and the rest long enough. */
    @Test
    void aStreamGrowsARingAndARestShrinksItUnlessItsSizeWasSet() throws Exception {
        Pair fixed = new Pair(FIXED);
        Pair elastic = new Pair(ELASTIC);
        Eventually.until(() -> {
            fixed.pass(200, LONGEST);
            elastic.pass(200, LONGEST);
            return Rings.sizeAfter(elastic.writer, elastic.out, 0) > 2 * NOMINAL;
        });
        assertThat(memoryOf(elastic.link)).isGreaterThan(elastic.minimal + Rings.GROWN);
        assertThat(memoryOf(fixed.link)).isEqualTo(fixed.minimal).isGreaterThan(2 * NOMINAL);

        Rings.awaitShrinking(elastic.writer, elastic.out, elastic.sent);

        assertThat(Rings.sizeAfter(elastic.writer, elastic.out, elastic.sent)).isEqualTo(MINIMUM);
        assertThat(memoryOf(elastic.link)).isLessThanOrEqualTo(elastic.minimal + Rings.KEPT);
        assertThat(Rings.sizeAfter(fixed.writer, fixed.out, fixed.sent)).isEqualTo(NOMINAL);
        assertThat(memoryOf(fixed.link)).isEqualTo(fixed.minimal);
        elastic.streamUntilGrown();
    }

    /** The stream is longer than the credit, which its sender must fetch without ever having been refused. */
    @ParameterizedTest
    @ValueSource(strings = {"send", "trySend", "claim"})
    void aStreamThatNeverWaitsCountsNoBackPressure(String call) {
        Pair pair = new Pair(ELASTIC);
        MemorySegment payload = buffer(32);
        for (int batch = 0; batch < 300; batch++) {
            for (int i = 0; i < 1000; i++) {
                switch (call) {
                    case "send" -> pair.out.send(1, payload);
                    case "trySend" -> pair.out.trySend(1, payload);
                    default -> pair.out.claim(1, 32).commit();
                }
            }
            assertThat(pair.reader.poll(_ -> {}, 1000, PATIENCE)).isPositive();
            Eventually.until(() -> pair.reader.poll(_ -> {}, 1000) == 0);
        }

        Counters.awaitAtLeast(pair.writer, "messages_sent", 300_000);
        assertThat(Counters.of(pair.writer).counters()).containsEntry("back_pressure", 0L);
    }

    @Test
    void aLenderGetsBackMoreBuffersThanTheCompletionRingHoldsFromABorrowerThatMakesNoMoreCalls() throws Exception {
        int count = 3000;
        Endpoint lender = box.open("lender", settings -> settings.withHeapSize(1 << 20));
        Child borrower = box.spawn("borrower", me -> {
            List<SharedBuffer> borrowed = new ArrayList<>();
            while (borrowed.size() < count) {
                borrowed.add(me.reserve(1).keep());
            }
            Child.pauseAt("holding");
            borrowed.forEach(SharedBuffer::close);
            Child.pauseAt("closed");
        });
        Peer peer = lender.connect("borrower", PATIENCE);
        for (int i = 0; i < count; i++) {
            peer.handOver(1, lender.allocate(256));
        }
        borrower.expect("holding");
        borrower.proceed();
        borrower.expect("closed");

        try (SharedBuffer whole = lender.allocate(1 << 20, PATIENCE)) {
            assertThat(whole).as("the whole heap").isNotNull();
        }
        assertThat(peer.isAlive()).isTrue();
    }
}
