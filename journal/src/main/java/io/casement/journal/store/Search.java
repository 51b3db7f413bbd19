package io.casement.journal.store;

import java.util.List;
import java.util.function.LongPredicate;
import java.util.function.Predicate;

/** Finds a record by halving, through Chronicle's index. */
final class Search {
    private Search() {}

    /**
     * Reads the last whole record that passes a test, which holds for every record up to some point and for none after.
     * If there is none it gives false, and the reader is at the start.
     */
    static boolean lastWhere(JournalReader reader, Predicate<Entry> test) {
        List<Integer> cycles = List.copyOf(JournalFiles.list(reader.directory).keySet());
        int file = (int) lastIndexWhere(
                cycles.size(), each -> passesFrom(reader, cycles.subList((int) each, cycles.size()), test));
        // Any later file that passed did so by a record of its own, so this one has a whole record that passes.
        if (file >= 0) {
            int cycle = cycles.get(file);
            long bound = 1;
            while (passesFrom(reader, cycle, bound, test)) {
                bound *= 2;
            }
            long ordinal = lastIndexWhere(bound, each -> passesFrom(reader, cycle, each, test));
            if (ordinal >= 0 && reader.readAt(cycle, ordinal) == JournalReader.Result.RECORD) {
                return true;
            }
        }
        reader.rewind();
        return false;
    }

    /** The test of the first whole record in these files. One can be empty, if its recorder died on making it. */
    private static boolean passesFrom(JournalReader reader, List<Integer> cycles, Predicate<Entry> test) {
        return cycles.stream().anyMatch(cycle -> readsWholeFrom(reader, cycle, 0)) && test.test(reader.entry);
    }

    private static boolean passesFrom(JournalReader reader, int cycle, long ordinal, Predicate<Entry> test) {
        return readsWholeFrom(reader, cycle, ordinal) && test.test(reader.entry);
    }

    private static boolean readsWholeFrom(JournalReader reader, int cycle, long ordinal) {
        JournalReader.Result result = reader.readAt(cycle, ordinal);
        for (long next = ordinal + 1; result == JournalReader.Result.CORRUPT; next++) {
            result = reader.readAt(cycle, next);
        }
        return result == JournalReader.Result.RECORD;
    }

    /** Among those below {@code bound}, or -1. */
    private static long lastIndexWhere(long bound, LongPredicate test) {
        long passes = -1;
        for (long fails = bound; fails - passes > 1; ) {
            long middle = passes + (fails - passes) / 2;
            if (test.test(middle)) {
                passes = middle;
            } else {
                fails = middle;
            }
        }
        return passes;
    }
}
