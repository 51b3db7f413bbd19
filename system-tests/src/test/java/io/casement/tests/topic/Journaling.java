package io.casement.tests.topic;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.casement.Endpoint;
import io.casement.Position;
import io.casement.Publisher;
import io.casement.journal.Recorder;
import io.casement.journal.RecorderSettings;
import io.casement.journal.Replay;
import io.casement.tests.support.Eventually;
import io.casement.tests.support.Listener;
import io.casement.tests.support.OneHost;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.junit.jupiter.api.io.TempDir;

/** A topic, its journal, and a clock that the test moves. */
abstract class Journaling extends OneHost {
    static final Instant START = Instant.parse("2026-01-05T09:30:00Z");
    static final Duration CYCLE = Duration.ofMinutes(5);

    final Endpoint me = box.open("me");
    final Publisher publisher = Publisher.open(box.open("feed"), "t", 4096);

    @TempDir
    Path journal;

    Instant now = START;

    Recorder openRecorder(UnaryOperator<RecorderSettings> tuning) {
        return Recorder.open(
                me, "t", journal, tuning.apply(RecorderSettings.defaults().withClock(() -> now)));
    }

    Recorder openRecorder() {
        return openRecorder(settings -> settings);
    }

    static void catchUp(Recorder recorder, Publisher source) {
        Eventually.until(() -> recorder.poll() == 0 && recorder.position().equals(source.position()));
    }

    /** Publishes and records some messages in each of these many cycles. */
    void recordCycles(Recorder recorder, int cycles, int each) {
        for (int cycle = 0; cycle < cycles; cycle++, now = now.plus(CYCLE)) {
            for (int left = each; left > 0; left -= 30) {
                catchUp(recorder, publisher);
                Listener.publish(publisher, Math.min(left, 30));
            }
            catchUp(recorder, publisher);
        }
    }

    List<String> replay(Position from) {
        try (Replay replay = Replay.open(journal, from)) {
            return new Listener().drain(replay);
        }
    }

    Position at(long sequence) {
        return new Position(publisher.position().incarnation(), sequence);
    }

    List<Path> queueFiles() throws IOException {
        try (Stream<Path> files = Files.list(journal)) {
            return files.filter(file -> file.toString().endsWith(".cq4"))
                    .sorted()
                    .toList();
        }
    }

    /** Where in a file a message's record has its time. */
    static int offsetOf(Path file, Position position) throws IOException {
        byte[] wanted = ByteBuffer.allocate(16)
                .order(ByteOrder.LITTLE_ENDIAN)
                .putLong(position.incarnation())
                .putLong(position.sequence())
                .array();
        try (InputStream in = Files.newInputStream(file)) {
            return new String(in.readNBytes(1 << 20), ISO_8859_1).indexOf(new String(wanted, ISO_8859_1)) - 8;
        }
    }

    static void overwrite(Path file, long offset, byte... bytes) throws IOException {
        try (FileChannel channel = FileChannel.open(file, StandardOpenOption.WRITE)) {
            channel.write(ByteBuffer.wrap(bytes), offset);
        }
    }
}
