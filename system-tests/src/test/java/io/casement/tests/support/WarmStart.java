package io.casement.tests.support;

import static io.casement.tests.support.Payloads.LARGE;
import static io.casement.tests.support.Payloads.assertPattern;
import static io.casement.tests.support.Payloads.buffer;
import static io.casement.tests.support.Payloads.number;
import static io.casement.tests.support.Payloads.pattern;
import static io.casement.tests.support.Sandbox.PATIENCE;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.casement.Delivery;
import io.casement.Endpoint;
import io.casement.Group;
import io.casement.Peer;
import io.casement.Position;
import io.casement.Publisher;
import io.casement.Reduction;
import io.casement.Subscriber;
import io.casement.tools.Jvm;
import io.casement.window.GroupWindow;
import io.casement.window.WindowLock;
import java.lang.System.Logger.Level;
import java.lang.foreign.MemorySegment;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.spi.ToolProvider;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.agrona.IoUtil;

/**
 * The JDK's ahead-of-time cache of loaded and linked classes, made once for a run of the tests. They start a thousand
 * JVMs, and most of each one's life would be spent on that.
 */
final class WarmStart {
    static final List<String> FLAGS = List.of("-ea", "-XX:+UseSerialGC", "-XX:-UsePerfData");

    private static final Path FOLDER = Path.of("target", "warm-start").toAbsolutePath();
    private static final Path CACHE = FOLDER.resolve("classes.aot");
    private static final String CLASS_PATH = train();

    private WarmStart() {}

    /** For a JVM whose flags do not change its modules. */
    static List<String> options() {
        return List.of("-XX:AOTCache=" + CACHE, "-XX:AOTMode=on", "-cp", CLASS_PATH);
    }

    private static String train() {
        IoUtil.delete(FOLDER.toFile(), true);
        IoUtil.ensureDirectoryExists(FOLDER.toFile(), "for the cache");
        String classPath = Stream.of(System.getProperty("java.class.path").split(":"))
                .map(Path::of)
                .filter(Files::exists)
                .map(WarmStart::asJar)
                .collect(Collectors.joining(":"));
        List<String> command = Jvm.command();
        command.addAll(FLAGS);
        command.addAll(List.of(
                "-XX:AOTCacheOutput=" + CACHE, "-cp", classPath, Child.class.getName(), Child.encode(new Rehearsal())));
        try {
            new Child(new ProcessBuilder(command)).awaitSuccess();
        } catch (InterruptedException e) {
            throw new IllegalStateException(e);
        }
        return classPath;
    }

    /** The cache takes no folder of classes. */
    private static String asJar(Path entry) {
        if (!Files.isDirectory(entry)) {
            return entry.toString();
        }
        String jar = FOLDER.resolve(UUID.randomUUID() + ".jar").toString();
        assertThat(ToolProvider.findFirst("jar")
                        .orElseThrow()
                        .run(System.out, System.err, "-c0f", jar, "-C", entry.toString(), "."))
                .isZero();
        return jar;
    }

    /** A class of its own, so that running it does not start another training. */
    private record Rehearsal() implements Child.Script {
        @Override
        public void run() {
            for (Carrier carrier : List.of(Carrier.SHARED_MEMORY, Carrier.TCP)) {
                try (Sandbox box = new Sandbox(carrier)) {
                    Endpoint other = box.open("other");
                    CompletableFuture<Void> second = CompletableFuture.runAsync(() -> useEverything(other));
                    useEverything(box.open("me"));
                    second.join();
                }
            }
        }

        private static void useEverything(Endpoint me) {
            try (Group group = Group.of(me, List.of("me", "other"), PATIENCE);
                    GroupWindow window = GroupWindow.create(group, LARGE)) {
                Peer peer = group.peer(1 - group.rank());
                MemorySegment into = buffer(LARGE);
                peer.sendReceive(1, pattern(1, LARGE), peer, 1, into);
                assertPattern(into, 1, LARGE);
                group.allReduce(number(1), number(0), JAVA_LONG, Reduction.SUM);
                try (WindowLock lock = window.lockAll()) {
                    window.at(1 - group.rank()).put(0, into);
                    window.at(1 - group.rank()).getAndAddLong(0, 1);
                }
                Listener.publish(Publisher.open(me, me.name(), 4096), 1);
                assertThat(new Listener()
                                .drain(Subscriber.open(me, me.name(), Position.OLDEST, Delivery.LOSSY, PATIENCE)))
                        .containsExactly("+a", "a0");
                assertThatThrownBy(() -> peer.send(-1, into))
                        .isInstanceOf(IllegalArgumentException.class)
                        .hasMessageContaining("negative");
                System.getLogger("io.casement").log(Level.DEBUG, "Rehearsed");
            }
        }
    }
}
