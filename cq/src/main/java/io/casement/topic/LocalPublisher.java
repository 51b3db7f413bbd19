package io.casement.topic;

import static java.util.Objects.requireNonNull;

import io.casement.Claim;
import io.casement.Position;
import io.casement.Publisher;
import io.casement.SendStatus;
import io.casement.Subscription;
import io.casement.engine.Engine;
import io.casement.monitor.EndpointMetric;
import io.casement.shm.log.LogLayout;
import io.casement.shm.log.LogWriter;
import io.casement.shm.memory.MappedBuffer;
import io.casement.shm.memory.Mapping;
import io.casement.shm.memory.Span;
import io.casement.shm.memory.Word;
import io.casement.shm.wait.Deadline;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.List;
import org.agrona.DirectBuffer;
import org.jspecify.annotations.Nullable;

/** The writer of a log. It looks at its subscribers only when it needs another segment. */
public final class LocalPublisher implements Publisher {
    private final Topics topics;
    private final Engine engine;
    private final TopicFile file;
    private final Mapping memory;
    private final Slots slots;
    private final LogWriter writer;
    private final Word sleepers;
    private final int maxLength;
    private final long incarnation;
    private final long firstIndex;
    private final Span payload = new Span();
    private final TopicClaim claim = new TopicClaim(this);

    private long sequence;

    /** How many sequence numbers have gone to gaps, and so are not messages. */
    private long skipped;

    private volatile boolean closed;

    LocalPublisher(Topics topics, TopicFile file, long incarnation) {
        this.topics = topics;
        this.file = file;
        this.incarnation = incarnation;
        engine = topics.engine;
        memory = file.memory;
        slots = new Slots(file, memory, engine.residence());
        sleepers = new Word(memory, LogLayout.SLEEPERS);
        maxLength = LogLayout.maxPayload(file.capacity);
        Cursor end = new Cursor(file);
        end.seek(Position.NEXT);
        firstIndex = end.index;
        // A reader goes on to the next segment's start, but that is the writer's only once it has been marked.
        boolean isBetweenSegments = end.reader.offset() == 0;
        long segment = end.reader.segment() - (isBetweenSegments ? 1 : 0);
        writer = new LogWriter(
                memory,
                file.capacity,
                segment,
                isBetweenSegments ? file.capacity / LogLayout.SEGMENTS : end.reader.offset());
        memory.putLongRelease(LogLayout.NEWEST, segment);
        // Before the mark, so that whoever reads that finds its publisher alive.
        memory.getAndSetLong(LogLayout.PUBLISHER, incarnation);
        if (end.incarnation != incarnation && !writer.tryMark(incarnation, 0, firstIndex)) {
            // If that must wait, the first message brings the mark.
            tryNextSegment();
        }
        slots.wakeSubscribers();
    }

    @Override
    public String topic() {
        return file.topic;
    }

    @Override
    public long maxLength() {
        return maxLength;
    }

    @Override
    public Position position() {
        return new Position(incarnation, sequence);
    }

    @Override
    public long sequence() {
        return sequence;
    }

    @Override
    public void send(long tag, MemorySegment bytes, long offset, long length) {
        payload.of(bytes, offset, length);
        send(tag, Deadline.NEVER);
    }

    @Override
    public void send(long tag, DirectBuffer bytes, int offset, int length) {
        payload.of(bytes, offset, length);
        send(tag, Deadline.NEVER);
    }

    @Override
    public boolean send(long tag, MemorySegment bytes, Duration timeout) {
        payload.of(bytes);
        return send(tag, Deadline.after(timeout));
    }

    @Override
    public SendStatus trySend(long tag, MemorySegment bytes, long offset, long length) {
        payload.of(bytes, offset, length);
        return send(tag, Deadline.PASSED) ? SendStatus.OK : SendStatus.BACK_PRESSURED;
    }

    @Override
    public SendStatus trySend(long tag, DirectBuffer bytes, int offset, int length) {
        payload.of(bytes, offset, length);
        return send(tag, Deadline.PASSED) ? SendStatus.OK : SendStatus.BACK_PRESSURED;
    }

    @Override
    public Claim claim(long tag, long length) {
        return requireNonNull(claim(tag, length, Deadline.NEVER));
    }

    @Override
    public @Nullable Claim claim(long tag, long length, Duration timeout) {
        return claim(tag, length, Deadline.after(timeout));
    }

    @Override
    public SendStatus tryClaim(long tag, long length) {
        return claim(tag, length, Deadline.PASSED) != null ? SendStatus.OK : SendStatus.BACK_PRESSURED;
    }

    @Override
    public Claim currentClaim() {
        claim.room();
        return claim;
    }

    @Override
    public List<Subscription> subscriptions() {
        requireOpen();
        return slots.subscribers(this::index);
    }

    @Override
    public long recorded() {
        long messages = memory.getLongVolatile(LogLayout.RECORDED) - firstIndex;
        requireOpen();
        return Math.clamp(messages, 0, sequence);
    }

    /** Passes on a journal's gap: subscribers are told of it, and its sequence numbers are left out. */
    public void sendGap(long count) {
        makeRoom(0, 0, Deadline.NEVER);
        sequence += Math.max(count, 0);
        skipped += Math.max(count, 0);
        writer.commit(LogLayout.GAP, count, sequence, 0);
        afterPublishing();
    }

    @Override
    public void close() {
        synchronized (this) {
            if (closed) {
                return;
            }
            closed = true;
            // The memory goes before the word that says so, which therefore takes another mapping: no commit may land
            // after it.
            try (file;
                    Mapping header = file.mapHeader()) {
                Slots others = new Slots(file, header, engine.residence());
                memory.close();
                header.putLongRelease(others.own(LogLayout.INDEX), index());
                header.compareAndExchangeLong(LogLayout.PUBLISHER, incarnation, 0);
                others.wakeSubscribers();
            }
        }
        topics.forget(this);
    }

    @Override
    public String toString() {
        return "publisher of " + file.topic;
    }

    /** On the background thread. True if it has freed the place of a subscriber that has died. */
    boolean tend() {
        memory.putLongRelease(slots.own(LogLayout.INDEX), index());
        return slots.clearTheDead();
    }

    MappedBuffer room() {
        return writer.payload();
    }

    void commit(long tag, int length) {
        writer.commit(LogLayout.MESSAGE, tag, sequence++, length);
        afterPublishing();
    }

    void abort() {
        writer.abort();
    }

    private long index() {
        return firstIndex + sequence - skipped;
    }

    // No fence comes before the look for sleepers. They ask long before they sleep, and their sleep is bounded.
    private void afterPublishing() {
        if (sleepers.getAcquire() != 0) {
            slots.wakeSubscribers();
        }
        // After publishing, because a close from another thread sends the write to private pages.
        requireOpen();
    }

    private boolean send(long tag, long deadline) {
        if (!makeRoom(tag, payload.length(), deadline)) {
            return false;
        }
        int length = (int) payload.length();
        try {
            payload.copyTo(0, writer.payload(), length);
        } catch (RuntimeException unusableBuffer) {
            writer.abort();
            requireOpen();
            throw unusableBuffer;
        }
        commit(tag, length);
        return true;
    }

    private @Nullable Claim claim(long tag, long length, long deadline) {
        return makeRoom(tag, length, deadline) ? claim.open(tag) : null;
    }

    private boolean makeRoom(long tag, long length, long deadline) {
        if ((tag | length) < 0 || length > maxLength || claim.isOpen() || closed) {
            throw refusal(tag, length);
        }
        return writer.tryClaim((int) length) || (awaitNextSegment(deadline) && writer.tryClaim((int) length));
    }

    private boolean awaitNextSegment(long deadline) {
        if (tryNextSegment()) {
            return true;
        }
        engine.counts().add(EndpointMetric.BACK_PRESSURE, 1);
        if (deadline == Deadline.PASSED) {
            return false;
        }
        engine.beginWait();
        do {
            requireOpen();
            int reader = slots.findReaderOf(reusedSegment());
            if (deadline == Deadline.NEVER && reader >= 0 && slots.isOwnEndpoint(reader)) {
                throw new IllegalStateException("This send to " + file.topic + " could never end,"
                        + " because its log is held by a subscriber of the same endpoint."
                        + " Poll that, or use trySend");
            }
            if (engine.isDrowsy()) {
                slots.wantWaking();
            }
            if (tryNextSegment()) {
                return true;
            }
        } while (engine.pause(deadline));
        return false;
    }

    /** The one that the next will take the place of. Negative until the log has gone round. */
    private long reusedSegment() {
        return writer.segment() + 1 - LogLayout.SEGMENTS;
    }

    private boolean tryNextSegment() {
        long reused = reusedSegment();
        if (slots.findReaderOf(reused) >= 0) {
            return false;
        }
        // A full fence: either a subscriber that is joining sees this, or it is seen. It also comes before any
        // overwriting.
        memory.getAndSetLong(LogLayout.OLDEST, Math.max(reused + 1, 0));
        if (slots.findReaderOf(reused) >= 0) {
            return false;
        }
        writer.startNextSegment(incarnation, sequence, index());
        return true;
    }

    private RuntimeException refusal(long tag, long length) {
        requireOpen();
        if (claim.isOpen()) {
            return new IllegalStateException("A claim to " + file.topic + " is open. Commit or close it first");
        }
        return new IllegalArgumentException(
                tag < 0
                        ? "The tag " + tag + " is negative. A message needs a tag of 0 or more"
                        : "A message of " + file.topic + " takes 0 to " + maxLength + " bytes, not " + length
                                + ". Give the topic a larger log");
    }

    private void requireOpen() {
        if (closed) {
            throw new IllegalStateException("The " + this + " has been closed");
        }
    }
}
