package io.casement.journal.store;

import static java.util.Objects.requireNonNull;

import io.casement.Gap;
import io.casement.Position;
import io.casement.PositionNotFoundException;
import io.casement.TopicHandler;
import io.casement.journal.CorruptRecordException;
import io.casement.shm.memory.MappedBuffer;
import io.casement.shm.wait.Deadline;
import io.casement.topic.Teller;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Tells a journal's records to a handler, when they are due, and as a gap any that should have come between. */
public final class Playback implements AutoCloseable {
    public final Teller teller;

    final Descriptor descriptor;

    private final JournalReader reader;
    private final Entry entry;
    private final Pace pace = new Pace();

    /** Where the topic stands. The incarnation is 0 until that is known. */
    private long incarnation;

    private long sequence;
    private int number;

    /** Whether {@link #number} is that of the record before the next. */
    private boolean hasNumber;

    /** Whether {@link #entry} has been read and not yet told. */
    private boolean isLoaded;

    /** How many of its messages have been passed, and where the next is. */
    private long messagesPassed;

    private int messageOffset;
    /** What to say of a corrupt record that has been passed over, before whatever follows it is told. */
    private @Nullable String corruption;

    private long timeNanos;
    private long notBeforeNanos = Long.MIN_VALUE;

    private Playback(Path directory, Teller teller) {
        this.teller = teller;
        descriptor = new Descriptor(directory);
        reader = new JournalReader(directory);
        entry = reader.entry;
    }

    public static Playback open(Path directory, Teller teller, Consumer<Playback> seek) {
        Playback playback = new Playback(directory, teller);
        try {
            seek.accept(playback);
            return playback;
        } catch (RuntimeException e) {
            playback.close();
            throw e;
        }
    }

    static Gap gapBetween(Position from, Position to) {
        return new Gap(
                from, to, from.incarnation() == to.incarnation() ? to.sequence() - from.sequence() : Gap.UNKNOWN);
    }

    public String topic() {
        return descriptor.topic;
    }

    public Position position() {
        return incarnation == 0 && load() ? entry.start() : new Position(incarnation, sequence);
    }

    public Instant time() {
        return Instant.EPOCH.plusNanos(timeNanos);
    }

    public void setSpeed(double factor) {
        pace.setSpeed(factor);
    }

    public void seek(Instant from) {
        notBeforeNanos = TimeUnit.NANOSECONDS.convert(Duration.between(Instant.EPOCH, from));
        if (Search.lastWhere(reader, each -> each.timeNanos() < notBeforeNanos)) {
            pass();
        }
    }

    public void seek(Position from) {
        if (from.incarnation() != 0) {
            seekExactly(from);
        } else if (!from.equals(Position.OLDEST) && Search.lastWhere(reader, _ -> true)) {
            pass();
            if (from.equals(Position.LATEST) && sequence > 0) {
                seekExactly(new Position(incarnation, sequence - 1));
            }
        }
    }

    public boolean hasNext() {
        return load() || corruption != null;
    }

    private boolean load() {
        while (!isLoaded) {
            JournalReader.Result result = reader.next();
            if (result == JournalReader.Result.END) {
                return false;
            }
            if (result == JournalReader.Result.CORRUPT) {
                corruption = corruption != null
                        ? corruption
                        : "The " + reader.place() + " fails its checksum. Reading on gives a gap in its place";
                continue;
            }
            isLoaded = true;
            messagesPassed = 0;
            messageOffset = 0;
            if (entry.timeNanos() < notBeforeNanos) {
                pass();
            }
        }
        return true;
    }

    /** As {@link #hasNext}, which at the end looks for a new file only now and then. */
    public boolean hasNextNow() {
        reader.listAgain();
        return hasNext();
    }

    /** Zero or less if a record is due now, and a long time if there is none. */
    public long nanosUntilDue() {
        if (!hasNext()) {
            return Deadline.NEVER;
        }
        return pace.isFlatOut() || corruption != null ? 0 : pace.nanosUntil(entry.timeNanos());
    }

    public int poll(TopicHandler handler, int limit) {
        teller.requirePollable(handler, limit);
        reader.requireOpen();
        int count = 0;
        while (count < limit && !reader.isClosed() && nanosUntilDue() <= 0) {
            if (corruption != null) {
                return count > 0 ? count : reportCorruption();
            }
            timeNanos = entry.timeNanos();
            if (isAfterMissingRecords()) {
                tellMissing(handler);
            } else if (!teller.hasJoined(entry.incarnation())) {
                teller.tellJoined(handler, entry.incarnation());
            } else if (entry.kind() != Entry.MESSAGES) {
                tellNews(handler);
            } else if (tellMessage(handler)) {
                count++;
            } else {
                break;
            }
        }
        return count;
    }

    @Override
    public void close() {
        reader.close();
    }

    private int reportCorruption() {
        CorruptRecordException failure = new CorruptRecordException(requireNonNull(corruption));
        corruption = null;
        throw failure;
    }

    private void seekExactly(Position from) {
        boolean found = descriptor.knows(from.incarnation()) && Search.lastWhere(reader, each -> isBefore(each, from));
        hasNumber = false;
        if (found) {
            pass();
        }
        boolean isThere = found && position().equals(from);
        if (!isThere && load() && (entry.start().equals(from) || tryEnter(from))) {
            // Whatever is missing or corrupt before this record is before the start.
            isThere = true;
            corruption = null;
            number = entry.number() - 1;
            hasNumber = true;
        }
        boolean isMissed = !isThere && descriptor.knows(from.incarnation()) && isLoaded && (!found || followsHole());
        if (!isThere && !isMissed) {
            throw new PositionNotFoundException("The position " + from + " is not in the journal " + reader.directory);
        }
        incarnation = from.incarnation();
        sequence = from.sequence();
        hasNumber &= isThere;
    }

    // The loss of a publisher is at the same position as the end of its last message, and is still to be told there.
    private boolean isBefore(Entry candidate, Position from) {
        return descriptor.order().compare(candidate.end(), from) < (candidate.kind() == Entry.LOSS ? 0 : 1);
    }

    /** Whether the loaded record has, or comes after, positions that the journal lacks. */
    private boolean followsHole() {
        return isAfterMissingRecords() || entry.kind() == Entry.GAP;
    }

    /** Goes to a position inside the record that is loaded, if it is there. */
    private boolean tryEnter(Position target) {
        long count = target.sequence() - entry.sequence();
        if (entry.kind() != Entry.MESSAGES
                || entry.incarnation() != target.incarnation()
                || count < 0
                || count >= entry.word()) {
            return false;
        }
        for (; messagesPassed < count; messagesPassed++) {
            messageOffset += Entry.spaceFor(entry.messageAt(messageOffset).capacity());
        }
        return true;
    }

    private boolean isAfterMissingRecords() {
        if (hasNumber) {
            return entry.number() != number + 1;
        }
        return incarnation != 0 && descriptor.order().compare(position(), entry.start()) < 0;
    }

    private void tellMissing(TopicHandler handler) {
        Gap gap = gapBetween(position(), entry.start());
        hasNumber = true;
        number = entry.number() - 1;
        incarnation = entry.incarnation();
        sequence = entry.sequence();
        if (gap.count() != 0) {
            teller.tellGap(handler, gap);
        }
    }

    private void tellNews(TopicHandler handler) {
        // A replay that starts inside a gap is told of the rest of it.
        boolean isInside = incarnation != 0 && descriptor.order().compare(position(), entry.start()) > 0;
        Gap gap = isInside ? gapBetween(position(), entry.end()) : new Gap(entry.start(), entry.end(), entry.word());
        boolean isGap = entry.kind() == Entry.GAP;
        pass();
        if (isGap) {
            teller.tellGap(handler, gap);
        } else {
            teller.tellLost(handler);
        }
    }

    private boolean tellMessage(TopicHandler handler) {
        incarnation = entry.incarnation();
        sequence = entry.sequence() + messagesPassed;
        number = entry.number() - 1;
        hasNumber = true;
        boolean isLast = messagesPassed + 1 == entry.word();
        MappedBuffer message = entry.messageAt(messageOffset);
        int space = Entry.spaceFor(message.capacity());
        boolean consumed = true;
        try {
            consumed = teller.tellMessage(handler, sequence, entry.tagAt(messageOffset), message);
            return consumed;
        } finally {
            if (consumed) {
                sequence++;
                messagesPassed++;
                messageOffset += space;
                if (isLast) {
                    markPassed(number + 1);
                }
            }
        }
    }

    private void pass() {
        incarnation = entry.end().incarnation();
        sequence = entry.end().sequence();
        timeNanos = entry.timeNanos();
        markPassed(entry.number());
    }

    private void markPassed(int recordNumber) {
        number = recordNumber;
        hasNumber = true;
        isLoaded = false;
    }
}
