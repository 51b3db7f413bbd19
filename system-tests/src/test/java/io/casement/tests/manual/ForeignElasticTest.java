package io.casement.tests.manual;

import static io.casement.tests.manual.Spec.number;
import static io.casement.tests.support.Payloads.assertPattern;
import static io.casement.tests.support.Payloads.buffer;
import static io.casement.tests.support.Payloads.pattern;
import static org.assertj.core.api.Assertions.assertThat;

import io.casement.Endpoint;
import io.casement.Peer;
import io.casement.SendStatus;
import io.casement.tests.manual.ForeignClient.Frame;
import io.casement.tests.support.OneHost;
import io.casement.tests.support.Sandbox;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** An endpoint and a {@link ForeignClient} whose rings are both elastic. */
class ForeignElasticTest extends OneHost {
    private static final long INLINE = number("Frames.INLINE");
    private static final int LENGTH = 1000;

    private final Endpoint me = box.open("me");
    private ForeignClient client;
    private Peer peer;

    @BeforeEach
    void connect() throws IOException {
        ForeignClient.Terms terms = new ForeignClient.Terms(16 << 20, 36 << 10, 32 << 20);
        client = new ForeignClient(box.root().resolve(Sandbox.DOMAIN), 1, "me", terms);
        assertThat(client.tryWrite(INLINE, 0, buffer(0))).isTrue();
        peer = me.receive(0, buffer(0)).source();
    }

    @AfterEach
    void closeClient() {
        client.close();
    }

    @Test
    void itFollowsARingThatWrapsEarlyJumpsAndGrows() {
        for (int burst : List.of(10, 250, 250, 250)) {
            for (int tag = 0; tag < burst; tag++) {
                assertThat(peer.trySend(tag, pattern(tag, LENGTH))).isEqualTo(SendStatus.OK);
            }
            List<Frame> frames = client.read();
            assertThat(frames).hasSize(burst);
            for (int tag = 0; tag < burst; tag++) {
                assertThat(frames.get(tag).word()).isEqualTo(tag);
                assertPattern(frames.get(tag).payload(), tag, LENGTH);
            }
        }
        assertThat(client.earlyWraps).isPositive();
        assertThat(client.jumps).isPositive();
    }

    @Test
    void itEndsEveryLapAtTheMinimumWithRecordsOfUpToTheLongest() {
        MemorySegment into = buffer(number("RingSize.NOMINAL") / 8);
        for (int length = 0; length <= into.byteSize(); length += 512) {
            while (!client.tryWrite(INLINE, length, pattern(length, length))
                    && !Thread.currentThread().isInterrupted()) {
                me.progress();
            }
            assertThat(peer.receive(length, into).length()).isEqualTo(length);
            assertPattern(into, length, length);
        }
    }
}
