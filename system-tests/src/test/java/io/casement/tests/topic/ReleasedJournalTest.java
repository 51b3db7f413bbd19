package io.casement.tests.topic;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import io.casement.Position;
import io.casement.journal.Recorder;
import io.casement.tests.support.Listener;
import java.io.IOException;
import java.nio.file.Files;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.zip.ZipEntry;
import java.util.zip.ZipInputStream;
import org.junit.jupiter.api.Test;

/** The archive holds a journal of format 1, as commit 4a86d2b wrote it. It must never be made again. */
class ReleasedJournalTest extends Journaling {
    @Test
    void aJournalOfFormat1OpensWholeAndGoesOn() throws IOException {
        try (ZipInputStream archive =
                new ZipInputStream(requireNonNull(getClass().getResourceAsStream("/journal-format-1.zip")))) {
            for (ZipEntry file; (file = archive.getNextEntry()) != null; ) {
                Files.copy(archive, journal.resolve(file.getName()));
            }
        }
        List<String> stored = new ArrayList<>(List.of("+a", "a0", "a1", "a2", "a3..a15(12)"));
        stored.addAll(Listener.run("a", 15, 63));
        stored.addAll(List.of("-a", "+b", "b0", "b1"));
        assertThat(replay(Position.OLDEST)).isEqualTo(stored);

        now = START.plus(Duration.ofHours(1));
        try (Recorder recorder = openRecorder()) {
            Listener.publish(publisher, 1);
            catchUp(recorder, publisher);
        }
        assertThat(replay(Position.OLDEST))
                .startsWith(stored.toArray(String[]::new))
                .endsWith("+c", "c0");
    }
}
