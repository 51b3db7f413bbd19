package io.casement.window.remote;

import static java.util.Objects.requireNonNull;

import io.casement.Peer;
import io.casement.WaitInterruptedException;
import io.casement.WaitTimeoutException;
import io.casement.engine.Engine;
import io.casement.engine.WindowRequest;
import io.casement.shm.memory.MappedBuffer;
import io.casement.shm.memory.Mapping;
import io.casement.shm.wait.Deadline;
import io.casement.transport.Sideband;
import io.casement.util.Chain;
import io.casement.window.TornWriteException;
import io.casement.window.base.InterruptGrace;
import io.casement.window.base.Rules;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * An origin's end of its two channels to a window on another host. It sends requests within their credit, and waits for
 * answers. For the endpoint's thread, but for {@link #answers} and {@link #detach}.
 */
final class Attachment {
    /** Added to each time limit, which is meant for whoever is in the way and not for the trip. */
    static final long TRIP_NANOS = TimeUnit.MILLISECONDS.toNanos(500);

    /** The request that is being written. */
    final MappedBuffer record;

    final Answers answers = new Answers(this::finishRequest);
    final Chain.Node<Attachment> node = new Chain.Node<>(this);
    final Rules rules;
    final Peer owner;

    final Engine engine;
    private final Exchange exchange;
    private final Sideband sideband;
    private final int channel;
    private final Mapping memory = Mapping.anonymous(Header.MAX_RECORD);

    /** An operation that has left cannot be called back. */
    private final InterruptGrace grace = new InterruptGrace();

    /** {@link Header#PASSIVE} while this origin has asked for the lock, and otherwise 0. */
    int passive;

    private long bytesSent;
    private long recordsSent;

    private long lastAsked;
    private long deadline;

    Attachment(Engine engine, Exchange exchange, int channel, Peer owner, Rules rules) {
        this.engine = engine;
        this.exchange = exchange;
        this.channel = channel;
        this.owner = owner;
        this.rules = rules;
        sideband = exchange.sideband;
        record = new MappedBuffer(memory, 0, Header.MAX_RECORD);
    }

    MappedBuffer begin(int kind, int flags, long offset, long length, long operand) {
        return Header.write(record, kind, flags | passive, offset, length, operand);
    }

    /** Begins a request that ends an epoch or a part of one, and so says how many came before it. */
    void beginCounted(int kind) {
        begin(kind, 0, 0, 0, recordsSent);
    }

    /**
     * Whether a request has been sent after the last that will be answered. If not, the answers say that all are
     * applied.
     */
    boolean hasUnanswered() {
        return lastAsked < recordsSent;
    }

    MappedBuffer newView() {
        return new MappedBuffer(memory);
    }

    /** Sends the record, once there is room for it and for its answer. */
    void send(@Nullable Answer answer, int answerLength) {
        if (exchange.link.isEnded()) {
            throw Engine.lossOf(owner);
        }
        if (!hasRoom(answer, answerLength)) {
            sideband.push();
            beginWait(rules.timeoutNanos());
            do {
                pause();
            } while (!hasRoom(answer, answerLength));
        }
        sendAtOnce(answer, answerLength);
    }

    /** Without looking for room: for the one record that ends a lock, which must not be given up. */
    void sendAtOnce(@Nullable Answer answer, int answerLength) {
        if (answer != null) {
            answers.expect(answer, answerLength);
            lastAsked = recordsSent + 1;
        }
        bytesSent += Header.lengthOf(record);
        recordsSent++;
        sideband.add(channel, record, Header.lengthOf(record));
    }

    void push() {
        sideband.push();
    }

    /** Sends the record, and gives the value that answers it. */
    long ask() {
        return ask(rules.timeoutNanos());
    }

    long ask(long timeoutNanos) {
        Answer answer = answers.begin();
        try {
            send(answer, 0);
            return require(await(answer, timeoutNanos));
        } finally {
            answers.letGo(answer);
        }
    }

    /** If this throws, nothing more is written to the caller's memory. */
    Answer await(Answer answer, long timeoutNanos) {

        sideband.push();
        beginWait(timeoutNanos);
        try {
            while (answer.piecesOwed > 0) {
                pause();
            }
        } finally {
            answer.stopFilling();
        }
        return answer;
    }

    /** Waits for every answer that is owed, which completes every request. */
    void awaitAll() {
        if (!answers.isEmpty()) {
            sideband.push();
            beginWait(rules.timeoutNanos());
        }
        while (!answers.isEmpty()) {
            pause();
        }
        if (answers.hasFailed()) {
            rules.requireOpen();
            throw Engine.lossOf(owner);
        }
    }

    /** Gives the answer's value, or throws what went wrong. */
    long require(Answer answer) {
        RuntimeException failure = failureOf(answer);
        if (failure != null) {
            throw failure;
        }
        return answer.value;
    }

    /** Leaves an operation to finish in the engine's progress, and gives its request. */
    long defer(Answer answer, long length) {
        WindowRequest request = engine.startWindowRequest(owner, length);
        answer.request = request;
        answers.letGo(answer);
        sideband.push();
        exchange.watch(this);
        return request.request();
    }

    /** Takes the answers that have come, or fails those that never will. Gives the amount of work done. */
    int collect() {
        // Read first, so that finding no answer afterwards means that there will never be one.
        boolean ended = exchange.link.isEnded();
        int work = 0;
        try {
            work = answers.collect();
        } catch (IllegalArgumentException e) {
            exchange.fail(e);
        }
        if ((ended || rules.isClosed()) && !answers.isEmpty()) {
            answers.failAll(rules.isClosed() ? rules.closure() : Engine.lossOf(owner));
            work++;
        }
        return work;
    }

    void detach() {
        exchange.detach(channel);
        answers.close();
        memory.close();
        sideband.ring();
    }

    private boolean hasRoom(@Nullable Answer answer, int answerLength) {
        return bytesSent + Header.lengthOf(record) - answers.credited() <= Header.CREDIT_BYTES
                && (answer == null || answers.hasRoomFor(answerLength))
                && sideband.hasRoom();
    }

    private void beginWait(long timeoutNanos) {
        deadline = Deadline.afterNanos(Math.clamp(timeoutNanos, 0, Deadline.NEVER - TRIP_NANOS) + TRIP_NANOS);
        grace.reset();
        engine.beginWait();
    }

    @SuppressWarnings("ThreadPriorityCheck")
    private void pause() {
        boolean ended = exchange.link.isEnded();
        sideband.poll();
        if (collect() > 0) {
            engine.beginWait();
            return;
        }
        rules.requireOpen();
        if (ended) {
            throw Engine.lossOf(owner);
        }
        try {
            if (!engine.pause(deadline)) {
                throw new WaitTimeoutException(
                        "The " + rules + " did not answer in time, and may yet apply the operation."
                                + " Its owner, or an origin there, may have stopped");
            }
        } catch (WaitInterruptedException e) {
            if (grace.hasRunOut()) {
                throw new WaitInterruptedException(e.getMessage() + ". The " + rules + " may yet apply the operation");
            }
            Thread.yield();
        }
    }

    private void finishRequest(Answer answer) {
        WindowRequest request = answer.request;
        RuntimeException failure = request == null ? null : failureOf(answer);
        if (failure != null) {
            requireNonNull(request).failWith(failure);
        } else if (request != null) {
            request.succeed();
        }
    }

    private @Nullable RuntimeException failureOf(Answer answer) {
        return switch (answer.status) {
            case Header.OK -> answer.failure;
            case Header.REPLACED -> rules.replacement();
            case Header.TORN -> new TornWriteException(answer.text);
            default -> new IllegalStateException(answer.text);
        };
    }
}
