package io.casement.topic;

import io.casement.Delivery;
import io.casement.Gap;
import io.casement.Position;
import io.casement.PositionNotFoundException;
import io.casement.TopicHandler;
import io.casement.shm.log.LogLayout;
import io.casement.shm.log.LogReader;
import io.casement.shm.memory.MappedBuffer;
import io.casement.shm.memory.Mapping;
import io.casement.shm.memory.Word;
import org.agrona.CloseHelper;
import org.jspecify.annotations.Nullable;

/**
 * A subscriber of a log. A lossless one keeps the publisher out of its segment, and reads in place. A lossy one copies
 * each record, and believes it only if the publisher had not begun to reuse that segment by the end of the copy.
 */
public final class LocalSubscriber extends AbstractSubscriber {
    private final TopicFile file;
    private final Mapping memory;
    private final Slots slots;
    private final Cursor cursor;
    private final LogReader reader;
    private final Word publisher;
    private final Word state;
    private final long indexField;
    private final long admitted;

    /** Null for a lossless subscriber. */
    private final @Nullable Mapping copies;

    private final MappedBuffer copy;

    /** Where the last gap ended. */
    private long resumedAt = -1;

    LocalSubscriber(Topics topics, TopicFile file, Position from, Delivery delivery, Teller teller) {
        super(topics, file.topic, teller);
        this.file = file;
        memory = file.memory;
        slots = new Slots(file, memory, topics.engine.residence());
        cursor = new Cursor(file);
        reader = cursor.reader;
        publisher = new Word(memory, LogLayout.PUBLISHER);
        state = new Word(memory, slots.own(LogLayout.STATE));
        indexField = slots.own(LogLayout.INDEX);
        admitted = join(from, delivery);
        copies = delivery == Delivery.LOSSY ? Mapping.anonymous(LogLayout.maxPayload(file.capacity)) : null;
        copy = new MappedBuffer(copies == null ? memory : copies);
    }

    @Override
    public Position position() {
        return cursor.position();
    }

    @Override
    public boolean isEvicted() {
        return state.getAcquire() == (admitted | LogLayout.EVICTED);
    }

    @Override
    public int read(TopicHandler handler, int limit) {
        if (state.getAcquire() != admitted) {
            return stop(0, "");
        }
        if (!teller.hasJoined(cursor.incarnation)) {
            teller.tellJoined(handler, cursor.incarnation);
        }
        int count = 0;
        while (count < limit && !isClosed()) {
            int kind = reader.peek();
            if (kind != LogLayout.MESSAGE || (copies != null && !tryCopy())) {
                if (!takeOther(handler, kind)) {
                    break;
                }
            } else if (deliver(handler)) {
                count++;
                if (state.getAcquire() != admitted) {
                    return stop(
                            count,
                            " while its handler ran, so the message at " + (cursor.sequence - 1)
                                    + " may have changed under that");
                }
            } else {
                break;
            }
        }
        return count;
    }

    @Override
    public boolean isReady() {
        return reader.hasRecord()
                || state.getAcquire() != admitted
                || !teller.hasJoined(cursor.incarnation)
                || (publisher.getAcquire() != cursor.incarnation && !teller.isLossTold())
                || (copies != null && reader.isOvertaken());
    }

    @Override
    public void wantWaking() {
        slots.wantWaking();
    }

    /** Tells the publisher that every message that has been consumed is in a journal. */
    public void markRecorded() {
        memory.raiseLong(LogLayout.RECORDED, cursor.index);
    }

    /** On the background thread. True if it has found that the publisher has died. */
    boolean tend() {
        // Read first: a publisher writes this after it takes its lock, so it is that one's lock which is found to be
        // free.
        long seen = publisher.getAcquire();
        if (seen == 0 || file.isHeld(LogLayout.PUBLISHER_SLOT)) {
            return false;
        }
        memory.compareAndExchangeLong(LogLayout.PUBLISHER, seen, 0);
        slots.wakeSubscribers();
        return true;
    }

    @Override
    protected void free() {
        slots.leave();
        CloseHelper.closeAll(file, copies);
    }

    // The publisher says which segment it wants, fences, and looks for readers. This does the same the other way about.
    private long join(Position from, Delivery delivery) {
        while (cursor.seek(from)) {
            long word = slots.announce(delivery, reader.segment(), cursor.index);
            if (!reader.isOvertaken()) {
                return word;
            }
        }
        slots.leave();

        cursor.seek(Position.OLDEST);
        Position oldest = cursor.position();
        cursor.seek(Position.NEXT);
        throw new PositionNotFoundException("The position " + from + " is not in the log of the topic " + file.topic
                + ", which runs from " + oldest + " to " + cursor.position());
    }

    private boolean deliver(TopicHandler handler) {
        long sequence = reader.sequence();
        boolean consumed = true;
        try {
            consumed = teller.tellMessage(handler, sequence, reader.word(), copies == null ? reader.payload() : copy);
            return consumed;
        } finally {
            if (consumed) {
                reader.consume();
                cursor.sequence = sequence + 1;
                memory.putLongRelease(indexField, ++cursor.index);
            }
        }
    }

    private boolean tryCopy() {
        MappedBuffer payload = reader.payload();
        copy.resize(payload.capacity());
        copy.putBytes(0, payload, 0, payload.capacity());
        return !reader.isOvertaken();
    }

    /** False if there is nothing more for now. */
    private boolean takeOther(TopicHandler handler, int kind) {
        if (copies != null && reader.isOvertaken()) {
            return skipAhead(handler);
        }
        if (kind == LogReader.NOTHING) {
            return hasLoss() && takeLoss(handler);
        }
        if (state.getAcquire() != admitted) {
            stop(0, "");
            return false;
        }
        switch (kind) {
            case LogReader.END_OF_SEGMENT -> {
                reader.moveTo(reader.segment() + 1);
                slots.enterSegment(reader.segment());
            }
            case LogLayout.MARK -> {
                cursor.takeMark();
                reader.consume();
                teller.tellJoined(handler, cursor.incarnation);
            }
            case LogLayout.GAP -> {
                Position from = cursor.position();
                cursor.sequence = reader.sequence();
                reader.consume();
                teller.tellGap(handler, new Gap(from, cursor.position(), reader.word()));
            }
            default -> throw reader.corrupt();
        }
        return true;
    }

    private boolean hasLoss() {
        return publisher.getAcquire() != cursor.incarnation && !teller.isLossTold();
    }

    /** The publisher is known to have gone, so if the log is still empty now, it has no more to come. */
    private boolean takeLoss(TopicHandler handler) {
        if (reader.hasRecord() || (copies != null && reader.isOvertaken())) {
            return true;
        }
        if (state.getAcquire() == admitted) {
            teller.tellLost(handler);
        }
        return false;
    }

    /**
     * Goes on from the oldest message, which is also the next to be overwritten. One that was overtaken again before it
     * could read that goes on from the latest, and ends its poll, which a fast publisher could otherwise prolong for
     * ever.
     */
    private boolean skipAhead(TopicHandler handler) {
        Position from = cursor.position();
        long before = cursor.index;
        boolean isFirstTry = before != resumedAt;
        cursor.seek(isFirstTry ? Position.OLDEST : Position.LATEST);
        resumedAt = cursor.index;
        memory.putLongRelease(indexField, cursor.index);
        long count =
                cursor.incarnation == from.incarnation() ? cursor.sequence - from.sequence() : cursor.index - before;
        if (count > 0) {
            teller.tellGap(handler, new Gap(from, cursor.position(), count));
        }
        teller.tellJoined(handler, cursor.incarnation);
        return isFirstTry;
    }

    private int stop(int count, String when) {
        if (wasClosedByHandler()) {
            return count;
        }
        throw new IllegalStateException(
                "The " + this + " was evicted by its publisher" + when + ". Open another to go on");
    }
}
