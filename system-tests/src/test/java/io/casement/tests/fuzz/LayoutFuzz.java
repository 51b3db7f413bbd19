package io.casement.tests.fuzz;

import static io.casement.tests.support.Payloads.LARGE;
import static io.casement.tests.support.Payloads.buffer;
import static io.casement.tests.support.Payloads.number;
import static io.casement.tests.support.Sandbox.PATIENCE;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;

import com.code_intelligence.jazzer.junit.FuzzTest;
import io.casement.Completion;
import io.casement.Delivery;
import io.casement.Endpoint;
import io.casement.Inbox;
import io.casement.MessageTooLongException;
import io.casement.Peer;
import io.casement.PeerLostException;
import io.casement.Position;
import io.casement.PositionNotFoundException;
import io.casement.Publisher;
import io.casement.Reduction;
import io.casement.Settings;
import io.casement.Subscriber;
import io.casement.Subscription;
import io.casement.TopicHandler;
import io.casement.WaitTimeoutException;
import io.casement.shm.domain.Domain;
import io.casement.tests.support.Carrier;
import io.casement.tests.support.Listener;
import io.casement.tests.support.Sandbox;
import io.casement.tools.stat.DomainStatus;
import io.casement.window.LockMode;
import io.casement.window.TornWriteException;
import io.casement.window.Window;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.logging.Logger;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Overwrites any words of a live domain's files, and then has every reader of them go on: those that are open already,
 * new ones, and {@code stat}. Each may fail, but only in a way that is documented, and none may hang.
 */
class LayoutFuzz {
    private static final Logger LOG = Logger.getLogger("io.casement");
    private static final Duration BRIEF = Duration.ofMillis(1);
    private static final int EDIT_BYTES = 11;
    private static final int LARGE = 600;
    private static final Queue<Throwable> UNFORESEEN = new ConcurrentLinkedQueue<>();

    /** The start of each part of each file, from which an edit counts 256 words. The rings have 1 KiB. */
    private static final List<Map.Entry<String, Integer>> REGIONS = Map.of(
                    "a.endpoint", List.of(0, 4096, 5120),
                    ".heap", List.of(0),
                    ".link", List.of(0, 4096, 5888, 22272, 23040, 28672, 30464, 46848, 47616),
                    ".window", List.of(0, 4096, 69632),
                    ".topic", List.of(0, 4096, 69632, 71680, 73728))
            .entrySet()
            .stream()
            .sorted(Map.Entry.comparingByKey())
            .flatMap(file -> file.getValue().stream().map(start -> Map.entry(file.getKey(), start)))
            .toList();

    private final Sandbox box = new Sandbox(Carrier.SHARED_MEMORY);
    private final Settings settings =
            box.settings().withRingSize(1024).withHeapSize(1 << 16).withPeerLimit(8);
    private final MemorySegment bytes = buffer(LARGE);

    @BeforeAll
    static void watchTheBackground() {
        LOG.setFilter(event -> {
            if (event.getThrown() != null && !isForeseen(event.getThrown())) {
                UNFORESEEN.add(event.getThrown());
            }
            return false;
        });
    }

    @AfterEach
    void close() {
        box.close();
    }

    /** A small number, a large one and a negative one in each of the first words of each region. */
    static Stream<byte[]> seeds() {
        return IntStream.range(0, REGIONS.size())
                .boxed()
                .flatMap(region -> LongStream.of(3, 1L << 40, -1)
                        .mapToObj(value -> ByteBuffer.allocate(EDIT_BYTES)
                                .put(region.byteValue())
                                .put((byte) 2)
                                .put((byte) 0)
                                .putLong(value)
                                .array()));
    }

    @MethodSource("seeds")
    @FuzzTest(maxDuration = "15s")
    void anyWords(byte[] edits) throws IOException {
        try (Endpoint a = Endpoint.open(Sandbox.DOMAIN, "a", settings);
                Endpoint b = Endpoint.open(Sandbox.DOMAIN, "b", settings)) {
            Peer toB = a.connect("b", PATIENCE);
            Peer toA = b.connect("a", PATIENCE);
            Window window = Window.create(a, "w", 2048);
            window.putVersioned(0, bytes);
            Publisher publisher = Publisher.open(a, "t", 4096);
            Listener.publish(publisher, 40);
            Subscriber subscriber = Subscriber.open(b, "t", Position.OLDEST, Delivery.LOSSLESS, PATIENCE);
            sendEachKind(a, toB);
            sendEachKind(b, toA);

            apply(ByteBuffer.wrap(edits));

            for (int round = 0; round < 2; round++) {
                useMessages(a, toB);
                useMessages(b, toA);
            }
            useWindow(window);
            attempt(() -> useWindow(Window.attach(toA, "w", Duration.ZERO)));
            useTopic(b, publisher, subscriber);
            DomainStatus.read(new Domain(box.root(), Sandbox.DOMAIN, false));
            attempt(() -> {
                try (Endpoint c = Endpoint.open(Sandbox.DOMAIN, "c", settings)) {
                    c.connect("a", Duration.ZERO).trySend(1, number(0));
                }
            });
        }
        assertThat(UNFORESEEN).isEmpty();
    }

    private void sendEachKind(Endpoint from, Peer to) {
        to.trySend(1, number(0));
        to.startSendWithData(2, 7, number(0));
        to.startSend(3, from.allocate(LARGE).segment());
        to.startSend(4, MemorySegment.ofArray(new byte[LARGE]));
        to.tryHandOver(5, from.allocate(LARGE));
    }

    /** Each edit is a region, a word in it, whether to add or to store, and a value. */
    private void apply(ByteBuffer edits) throws IOException {
        List<Path> files = box.files();
        for (int count = 0; count < 8 && edits.remaining() >= EDIT_BYTES; count++) {
            Map.Entry<String, Integer> region = REGIONS.get(Byte.toUnsignedInt(edits.get()) % REGIONS.size());
            long offset = region.getValue() + 8L * Byte.toUnsignedInt(edits.get());
            boolean adds = edits.get() < 0;
            long value = edits.getLong();
            Path path = files.stream()
                    .filter(file -> file.toString().endsWith(region.getKey()))
                    .findFirst()
                    .orElseThrow();
            try (FileChannel file = FileChannel.open(path, StandardOpenOption.READ, StandardOpenOption.WRITE)) {
                ByteBuffer word = ByteBuffer.allocate(Long.BYTES).order(ByteOrder.LITTLE_ENDIAN);
                if (file.read(word, offset) == Long.BYTES) {
                    file.write(
                            word.putLong(0, adds ? word.getLong(0) + value : value)
                                    .clear(),
                            offset);
                }
            }
        }
    }

    private void useMessages(Endpoint me, Peer peer) {
        attempt(() -> peer.receive(Inbox.ANY_TAG, bytes, Duration.ZERO));
        attempt(() -> me.poll(message -> message.segment().toArray(JAVA_BYTE)));
        attempt(() -> me.completions().poll(Completion::error));
        attempt(() -> sendEachKind(me, peer));
        peer.sendBacklog();
    }

    private void useWindow(Window window) {
        window.setTimeout(BRIEF);
        attempt(() -> window.getAndAddLong(1024, 1));
        attempt(() -> window.accumulate(1024, bytes, JAVA_LONG, Reduction.SUM));
        attempt(() -> window.getVersioned(0, bytes));
        attempt(() -> window.putVersioned(0, bytes));
        attempt(() -> window.putAndNotify(1024, bytes, 2040));
        attempt(() -> window.lock(LockMode.EXCLUSIVE, BRIEF).close());
    }

    private void useTopic(Endpoint b, Publisher publisher, Subscriber subscriber) {
        TopicHandler reader = message -> message.segment().toArray(JAVA_BYTE);
        attempt(() -> subscriber.poll(reader));
        for (Position from : List.of(
                Position.OLDEST,
                Position.LATEST,
                new Position(publisher.position().incarnation(), 30))) {
            attempt(() ->
                    Subscriber.open(b, "t", from, Delivery.LOSSY, Duration.ZERO).poll(reader));
        }
        for (int i = 0; i < 8; i++) {
            attempt(() -> publisher.trySend(1, bytes, 0, 100));
        }
        publisher.subscriptions().forEach(Subscription::lag);
        attempt(() -> subscriber.poll(reader));
        publisher.close();
        attempt(() -> Publisher.open(b, "t", 4096).trySend(1, number(0)));
    }

    private static void attempt(Runnable call) {
        try {
            call.run();
        } catch (RuntimeException e) {
            if (!isForeseen(e)) {
                throw e;
            }
        }
    }

    private static boolean isForeseen(Throwable thrown) {
        return switch (thrown) {
            case UncheckedIOException _,
                    PeerLostException _,
                    WaitTimeoutException _,
                    MessageTooLongException _,
                    TornWriteException _,
                    PositionNotFoundException _ -> true;
            case IllegalStateException e ->
                e.getMessage().matches(".*(been replaced|was evicted|peer.limit|shm is off|heap.size).*");
            case IndexOutOfBoundsException e -> e.getMessage().contains("lie outside the window");
            default -> false;
        };
    }
}
