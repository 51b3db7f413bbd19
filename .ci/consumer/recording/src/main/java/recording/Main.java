package recording;

import io.casement.Endpoint;
import io.casement.Publisher;
import io.casement.journal.Recorder;
import io.casement.journal.Replay;
import java.lang.foreign.MemorySegment;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;

/** Records one message in the folder that it is given, and replays it. */
final class Main {
    void main(String[] arguments) {
        Path folder = Path.of(arguments[0]);
        try (Endpoint feed = Endpoint.open("consumer", "feed");
                Endpoint archive = Endpoint.open("consumer", "archive");
                Publisher quotes = Publisher.open(feed, "quotes", 1 << 20);
                Recorder recorder = Recorder.open(archive, "quotes", folder)) {
            while (quotes.subscriptions().isEmpty()) {
                recorder.poll(Duration.ofMillis(10));
            }
            quotes.send(42, MemorySegment.ofArray(new long[1]));
            while (quotes.recorded() < quotes.sequence()) {
                recorder.poll(Duration.ofMillis(10));
            }
        }
        try (Replay replay = Replay.open(folder, Instant.EPOCH)) {
            while (!replay.isAtEnd()) {
                replay.poll(message -> IO.println("replayed " + message.tag()), 1);
            }
        }
    }
}
