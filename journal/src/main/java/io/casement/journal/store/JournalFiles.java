package io.casement.journal.store;

import static java.util.Objects.requireNonNull;

import io.casement.journal.RecorderSettings;
import io.casement.shm.os.OpenFile;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.Locale;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The files of a journal's queue, each of which holds one cycle. */
final class JournalFiles {
    private static final Pattern NAME = Pattern.compile("[0-9]{8}-[0-9]{4}V\\.cq4");
    private static final DateTimeFormatter START = DateTimeFormatter.ofPattern("yyyyMMdd-HHmm'V.cq4'", Locale.ROOT);

    private JournalFiles() {}

    /** By cycle. */
    static NavigableMap<Integer, Path> list(Path directory) {
        try (Stream<Path> files = Files.list(directory)) {
            NavigableMap<Integer, Path> found = new TreeMap<>();
            files.filter(file -> NAME.matcher(file.getFileName().toString()).matches())
                    .forEach(file -> found.put(cycleOf(file), file));
            return found;
        } catch (IOException e) {
            throw new UncheckedIOException("Cannot list " + directory + ": " + e, e);
        }
    }

    /** Deletes the oldest files that the settings do not keep, but never the newest. True if it deleted any. */
    static boolean prune(Path directory, RecorderSettings settings, long nowNanos) {
        NavigableMap<Integer, Path> files = list(directory);
        long oldestKeptMillis =
                TimeUnit.NANOSECONDS.toMillis(nowNanos - TimeUnit.NANOSECONDS.convert(settings.maxAge()));
        long bytes = 0;
        for (int cycle : files.descendingKeySet()) {
            bytes += diskBytesOf(requireNonNull(files.get(cycle)));
            boolean tooOld = (cycle + 1L) * Chronicle.CYCLES.lengthInMillis() <= oldestKeptMillis;
            if (cycle != files.lastKey() && (tooOld || bytes > settings.maxSize())) {
                // Oldest first, so that a death part of the way through leaves no hole.
                files.headMap(cycle, true).values().forEach(OpenFile::remove);
                return true;
            }
        }
        return false;
    }

    /**
     * Writes a file, or a folder's list of them, through to the disk. That includes what was written through a mapping.
     */
    static void force(Path path) {
        try (OpenFile opened = OpenFile.openToRead(path)) {
            if (opened != null) {
                opened.sync();
            }
        }
    }

    /** The files are sparse, so their lengths say nothing. */
    private static long diskBytesOf(Path file) {
        try (OpenFile opened = OpenFile.openToRead(file)) {
            return opened == null ? 0 : opened.diskBytes();
        }
    }

    private static int cycleOf(Path file) {
        Instant start =
                LocalDateTime.parse(file.getFileName().toString(), START).toInstant(ZoneOffset.UTC);
        return (int) (start.toEpochMilli() / Chronicle.CYCLES.lengthInMillis());
    }
}
