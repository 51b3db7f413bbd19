package io.casement.tests.host;

import static io.casement.tests.support.Payloads.buffer;
import static io.casement.tests.support.Sandbox.PATIENCE;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.lang.foreign.ValueLayout.JAVA_SHORT;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.management.ThreadMXBean;
import io.casement.Claim;
import io.casement.Endpoint;
import io.casement.MessageHandler;
import io.casement.Peer;
import io.casement.Reduction;
import io.casement.tests.support.OneHost;
import io.casement.window.LockMode;
import io.casement.window.Window;
import java.lang.foreign.MemorySegment;
import java.lang.management.ManagementFactory;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import org.agrona.MutableDirectBuffer;
import org.agrona.concurrent.UnsafeBuffer;
import org.junit.jupiter.api.Test;

/** Each runs in a JVM of its own with escape analysis off, so that the JIT cannot hide an allocation. */
class AllocationTest extends OneHost {
    private static final int MILLION = 1_000_000;
    private static final List<String> NO_ESCAPE_ANALYSIS = List.of("-XX:-DoEscapeAnalysis");

    @Test
    void aMillionWarmOperationsOfEachKindAllocateNothing() throws Exception {
        box.spawn("echo", me -> {
            while (true) {
                me.poll(m -> m.source().send(m.tag(), m.buffer(), 0, (int) m.length()), 64, PATIENCE);
            }
        });
        box.spawn(List.of(), NO_ESCAPE_ANALYSIS, "main", settings -> settings, me -> {
                    Peer echo = me.connect("echo", PATIENCE);
                    Window window = Window.create(me, "w", 4096);
                    MemorySegment segment = buffer(32);
                    MutableDirectBuffer buffer = me.allocate(32).buffer();
                    MessageHandler reader = m -> buffer.putLong(0, m.buffer().getLong(0));
                    assertAllocatesNothing(MILLION / 8, () -> exchange(me, echo, segment, buffer, reader));
                    assertAllocatesNothing(MILLION, () -> {
                        window.put(0, segment);
                        window.put(0, buffer, 0, 32);
                        window.flush();
                        window.get(0, segment);
                        window.get(0, buffer, 0, 32);
                        window.compareAndExchangeLong(64, window.getAndAddLong(64, 1), 0);
                        window.accumulate(128, segment, JAVA_LONG, Reduction.SUM);
                        window.accumulate(128, segment, JAVA_SHORT, Reduction.MAX);
                        window.lock(LockMode.EXCLUSIVE).close();
                    });
                })
                .awaitSuccess();
    }

    /** Eight each of sends, claims, receives and polled messages, with some going through the unexpected queue. */
    private static void exchange(
            Endpoint me, Peer echo, MemorySegment segment, MutableDirectBuffer buffer, MessageHandler reader) {
        for (int i = 0; i < 4; i++) {
            echo.send(1, segment);
            echo.send(2, buffer, 0, 32);
        }
        for (int i = 0; i < 4; i++) {
            echo.receive(2, buffer, 0, 32);
            me.receive(1, segment);
        }
        for (int i = 0; i < 8; i++) {
            Claim claim = echo.claim(3, 32);
            claim.buffer().putLong(0, i);
            claim.commit();
        }
        for (int handled = 0; handled < 8; ) {
            handled += me.poll(reader, 8, PATIENCE);
        }
    }

    @Test
    void agronasOwnBuffersWorkAndAllocateNothing() throws Exception {
        List<String> flags = List.of("-XX:-DoEscapeAnalysis", "--add-opens=java.base/jdk.internal.misc=ALL-UNNAMED");
        box.spawn(List.of(), flags, "main", settings -> settings, me -> {
                    Peer self = me.connect("main", PATIENCE);
                    UnsafeBuffer array = new UnsafeBuffer(new byte[64], 5, 40);
                    UnsafeBuffer heap =
                            new UnsafeBuffer(ByteBuffer.allocate(64).position(3).slice());
                    UnsafeBuffer direct = new UnsafeBuffer(ByteBuffer.allocateDirect(64), 7, 40);
                    MessageHandler copier = m -> m.buffer().getBytes(0, array, 20, 8);
                    array.putLong(1, 42);
                    assertAllocatesNothing(MILLION / 10, () -> {
                        self.send(1, array, 1, 8);
                        me.receive(1, heap, 2, 8);
                        self.send(1, heap, 2, 8);
                        me.receive(1, direct, 3, 8);
                        self.send(1, direct, 3, 8);
                        me.poll(copier);
                    });
                    assertThat(List.of(heap.getLong(2), direct.getLong(3), array.getLong(20)))
                            .containsOnly(42L);
                })
                .awaitSuccess();
    }

    /** Warms up until one whole run allocates nothing. A steady allocation, however small, fails every run. */
    static void assertAllocatesNothing(int times, Runnable operation) {
        ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
        long[] bytes = new long[6];
        for (int run = 0; run < bytes.length; run++) {
            long before = threads.getCurrentThreadAllocatedBytes();
            for (int i = 0; i < times; i++) {
                operation.run();
            }
            bytes[run] = threads.getCurrentThreadAllocatedBytes() - before;
            if (bytes[run] == 0) {
                return;
            }
        }
        throw new AssertionError("Bytes allocated in each run of " + times + ": " + Arrays.toString(bytes));
    }
}
