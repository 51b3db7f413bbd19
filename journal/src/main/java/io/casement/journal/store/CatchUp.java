package io.casement.journal.store;

import io.casement.Delivery;
import io.casement.Endpoint;
import io.casement.Position;
import io.casement.PositionNotFoundException;
import io.casement.Subscriber;
import io.casement.TopicHandler;
import io.casement.WaitTimeoutException;
import io.casement.engine.Engine;
import io.casement.shm.wait.Deadline;
import io.casement.shm.wait.ThreadGuard;
import io.casement.topic.AbstractSubscriber;
import io.casement.topic.LocalSubscriber;
import io.casement.topic.Teller;
import io.casement.topic.Topics;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import org.agrona.CloseHelper;
import org.jspecify.annotations.Nullable;

/**
 * A subscriber that reads a journal, and at its end joins the live topic at the very next position. A live recorder
 * holds the log from there on, so if the log lacks that position, the journal is about to have more.
 */
public final class CatchUp extends AbstractSubscriber {
    private static final long RETRY_NANOS = TimeUnit.MILLISECONDS.toNanos(1);

    private static final long LOOK_NANOS = TimeUnit.MILLISECONDS.toNanos(10);

    private final ThreadGuard guard;
    private final Topics topics;
    private final Playback playback;
    private final Delivery delivery;
    private volatile @Nullable LocalSubscriber live;

    /** An end of the journal that the log has been found to lack, with no recorder to bring the two together. */
    private @Nullable Position strandedAt;

    private long nextTry;
    private long nextLook;

    private CatchUp(ThreadGuard guard, Topics topics, Playback playback, Delivery delivery) {
        super(topics, playback.topic(), playback.teller);
        this.guard = guard;
        this.topics = topics;
        this.playback = playback;
        this.delivery = delivery;
    }

    public static Subscriber open(
            Endpoint endpoint, Path directory, Position from, Delivery delivery, Duration timeout) {
        long deadline = Deadline.after(timeout);
        Topics topics = Topics.of(endpoint);
        Engine.of(endpoint).beginWait();
        while (!Descriptor.exists(directory)) {
            if (Deadline.hasPassed(deadline)) {
                throw new WaitTimeoutException("No journal appeared in " + directory + " within " + timeout.toMillis()
                        + " ms. Check that its recorder is running");
            }
            Engine.of(endpoint).pause(Math.min(deadline, Deadline.afterNanos(LOOK_NANOS)));
        }
        if (from.equals(Position.LATEST) || from.equals(Position.NEXT)) {
            return topics.subscribe(new Descriptor(directory).topic, from, delivery, Deadline.left(deadline));
        }
        try {
            return fromJournal(endpoint, directory, from, delivery);
        } catch (PositionNotFoundException notRecordedYet) {
            try {
                return topics.subscribe(new Descriptor(directory).topic, from, delivery, Duration.ZERO);
            } catch (PositionNotFoundException | WaitTimeoutException perhapsRecordedMeanwhile) {
                return fromJournal(endpoint, directory, from, delivery);
            }
        }
    }

    @Override
    public Position position() {
        try (var _ = guard.enter()) {
            LocalSubscriber source = live;
            return source == null ? playback.position() : source.position();
        }
    }

    @Override
    public boolean isEvicted() {
        LocalSubscriber source = live;
        return source != null && source.isEvicted();
    }

    @Override
    public int read(TopicHandler handler, int limit) {
        LocalSubscriber source = live;
        if (source != null) {
            return source.read(handler, limit);
        }
        int count = playback.poll(handler, limit);
        if (!wasClosedByHandler() && count < limit && !playback.hasNext()) {
            tryGoingLive(handler);
        }
        return count;
    }

    @Override
    public boolean isReady() {
        LocalSubscriber source = live;
        return source != null ? source.isReady() : Deadline.hasPassed(nextTry) || playback.hasNext();
    }

    @Override
    public void wantWaking() {
        LocalSubscriber source = live;
        if (source != null) {
            source.wantWaking();
        }
    }

    @Override
    protected void free() {
        CloseHelper.closeAll(live, playback);
    }

    private static Subscriber fromJournal(Endpoint endpoint, Path directory, Position from, Delivery delivery) {
        Topics topics = Topics.of(endpoint);
        Playback playback = Playback.open(directory, new Teller(), opened -> opened.seek(from));
        return topics.register(new CatchUp(Engine.of(endpoint).guard(), topics, playback, delivery));
    }

    private void tryGoingLive(TopicHandler handler) {
        nextTry = Deadline.afterNanos(RETRY_NANOS);
        Position end = playback.position();
        boolean isGuess = end.equals(strandedAt) || end.equals(Position.OLDEST);
        LocalSubscriber source;
        try {
            source = topics.tryRead(topic(), isGuess ? Position.OLDEST : end, delivery, teller);
        } catch (PositionNotFoundException e) {
            strandedAt = playback.descriptor.hasRecorder() ? null : end;
            return;
        }
        if (source == null) {
            tellIfTopicHasGone(handler);
            return;
        }
        // A recorder may have come meanwhile, and have what the log has since let go of.
        if (isGuess && playback.hasNextNow()) {
            source.close();
            return;
        }
        goLive(source);
        Position from =
                end.equals(Position.OLDEST) ? new Position(source.position().incarnation(), 0) : end;
        if (!from.equals(source.position())) {
            teller.tellGap(handler, Playback.gapBetween(from, source.position()));
        }
    }

    /** With no log there is neither a publisher nor a recorder that has more of it to write. */
    private void tellIfTopicHasGone(TopicHandler handler) {
        if (!teller.isLossTold() && Deadline.hasPassed(nextLook)) {
            nextLook = Deadline.afterNanos(LOOK_NANOS);
            if (!topics.exists(topic()) && !playback.hasNextNow()) {
                teller.tellLost(handler);
            }
        }
    }

    private synchronized void goLive(LocalSubscriber source) {
        live = source;
        playback.close();
        if (isClosed()) {
            source.close();
        }
    }
}
