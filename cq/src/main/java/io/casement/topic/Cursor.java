package io.casement.topic;

import io.casement.Position;
import io.casement.shm.log.LogLayout;
import io.casement.shm.log.LogReader;
import io.casement.shm.memory.CorruptFileException;
import io.casement.shm.memory.Mapping;
import java.util.function.BooleanSupplier;

/**
 * A place in a log, and what it is in terms of the topic. It finds where a subscriber starts and where a publisher goes
 * on.
 */
final class Cursor {
    final LogReader reader;

    /** Of the next message, if its publisher is the one whose mark was passed last. */
    long incarnation;

    long sequence;
    long index;

    private final Mapping memory;

    Cursor(TopicFile file) {
        memory = file.memory;
        reader = new LogReader(memory, file.capacity);
    }

    Position position() {
        return new Position(incarnation, sequence);
    }

    /**
     * Goes to a position. False if it is not in the log. The caller must then check that this has not been overtaken.
     */
    boolean seek(Position target) {
        while (true) {
            try {
                return trySeek(target);
            } catch (Overtaken again) {
                Thread.onSpinWait();
            }
        }
    }

    /** Takes the fields of the mark that has been peeked. */
    void takeMark() {
        if (reader.word() <= 0 || reader.sequence() < 0) {
            throw reader.corrupt();
        }
        incarnation = reader.word();
        sequence = reader.sequence();
    }

    private boolean trySeek(Position target) {
        long oldest = memory.getLongVolatile(LogLayout.OLDEST);
        long newest = memory.getLongVolatile(LogLayout.NEWEST);
        if (oldest < 0 || oldest > newest) {
            throw new CorruptFileException(memory, "its oldest segment is " + oldest + " and its newest " + newest);
        }
        if (target.equals(Position.OLDEST)) {
            begin(oldest);
            return true;
        }
        if (target.incarnation() != 0) {
            return find(target, oldest);
        }
        for (long segment = newest; target.equals(Position.LATEST) && segment >= oldest; segment--) {
            begin(segment);
            long first = index;
            walkWhile(segment, () -> true);
            long last = index - 1;
            if (last >= first) {
                begin(segment);
                walkWhile(segment, () -> index < last || reader.peek() != LogLayout.MESSAGE);
                return true;
            }
        }
        // One more than the newest, whose publisher may have died between a mark and saying so.
        begin(newest);
        walkWhile(newest + 1, () -> true);
        return true;
    }

    private boolean find(Position target, long oldest) {
        long newest = memory.getLongVolatile(LogLayout.NEWEST);
        long start = oldest;
        for (long segment = newest; segment > oldest && start == oldest; segment--) {
            begin(segment);
            start = incarnation == target.incarnation() && sequence <= target.sequence() ? segment : oldest;
        }
        begin(start);
        walkWhile(newest + 1, () -> incarnation != target.incarnation() || sequence < target.sequence());
        return position().equals(target);
    }

    private void begin(long segment) {
        reader.moveTo(segment);
        if (peek() != LogLayout.MARK) {
            throw reader.corrupt();
        }
        step(LogLayout.MARK);
    }

    /** Stops at the end of the log, at the end of {@code lastSegment}, or before a record if the condition is false. */
    private void walkWhile(long lastSegment, BooleanSupplier condition) {
        for (int kind = peek(); kind != LogReader.NOTHING && condition.getAsBoolean(); kind = peek()) {
            if (kind != LogReader.END_OF_SEGMENT) {
                step(kind);
            } else if (reader.segment() < lastSegment) {
                reader.moveTo(reader.segment() + 1);
            } else {
                return;
            }
        }
    }

    private int peek() {
        int kind = reader.peek();
        requireNotOvertaken();
        if (kind == LogReader.NONSENSE) {
            throw reader.corrupt();
        }
        return kind;
    }

    private void step(int kind) {
        index = kind == LogLayout.MARK ? reader.index() : kind == LogLayout.MESSAGE ? index + 1 : index;
        requireNotOvertaken();
        if (kind == LogLayout.MARK) {
            takeMark();
        } else {
            sequence = reader.sequence() + (kind == LogLayout.MESSAGE ? 1 : 0);
        }
        reader.consume();
    }

    private void requireNotOvertaken() {
        if (reader.isOvertaken()) {
            throw new Overtaken();
        }
    }

    /** Unwinds a search, which then starts again. */
    private static final class Overtaken extends RuntimeException {
        private static final long serialVersionUID = 1;

        Overtaken() {
            super(null, null, false, false);
        }
    }
}
