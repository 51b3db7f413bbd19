package io.casement.window.remote;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.util.Objects.requireNonNull;

import io.casement.Peer;
import io.casement.PeerLostException;
import io.casement.Reduction;
import io.casement.WaitTimeoutException;
import io.casement.engine.Engine;
import io.casement.reduce.Arithmetic;
import io.casement.reduce.Kernel;
import io.casement.shm.memory.Span;
import io.casement.shm.wait.Deadline;
import io.casement.window.LockMode;
import io.casement.window.Shape;
import io.casement.window.WindowLock;
import io.casement.window.base.AbstractWindow;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.lang.invoke.VarHandle;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.agrona.DirectBuffer;
import org.agrona.MutableDirectBuffer;
import org.jspecify.annotations.Nullable;

/** A window on another host. Each call is checked here, so its target refuses only what has changed there. */
public final class RemoteWindow extends AbstractWindow {
    private static final long FIRST_LOOK_NANOS = TimeUnit.MICROSECONDS.toNanos(20);
    private static final long MAX_LOOK_NANOS = TimeUnit.MILLISECONDS.toNanos(5);

    private final Attachment attachment;
    private final Pieces pieces;
    private final RemoteLock lock;
    private final MemorySegment word = Arena.ofAuto().allocate(JAVA_LONG);

    RemoteWindow(Engine engine, String name, Attachment attachment, Consumer<AbstractWindow> onRelease) {
        super(engine, name, attachment.rules, onRelease);
        this.attachment = attachment;
        pieces = new Pieces(attachment);
        lock = new RemoteLock(attachment);
    }

    @Override
    public MemorySegment segment() {
        rules.requireOpen();
        throw new UnsupportedOperationException(
                "The " + rules + " is reached over the fabric, so its memory is not mapped here."
                        + " Use put and get, or ask Peer.sharesMemory first");
    }

    @Override
    public boolean isOwnerAlive() {
        rules.requireOpen();
        try {
            Header.write(attachment.record, Header.IS_OWNED, 0, 0, 0, 0);
            return attachment.ask() != 0;
        } catch (PeerLostException lost) {
            return false;
        }
    }

    @Override
    public void put(long offset, MemorySegment source, long sourceOffset, long length) {
        rules.requireAccess(offset, length, true);
        pieces.source.of(source, sourceOffset, length);
        put(0, offset);
    }

    @Override
    public void put(long offset, DirectBuffer source, int sourceOffset, int length) {
        rules.requireAccess(offset, length, true);
        pieces.source.of(source, sourceOffset, length);
        put(0, offset);
    }

    @Override
    public void put(long offset, Shape shape, MemorySegment source, Shape sourceShape) {
        runs.of(shape, sourceShape, source);
        rules.requireAccess(offset, shape.end(), true);
        pieces.source.of(source);
        pieces.sourceCursor.over(sourceShape);
        pieces.ofShape(Header.PUT, offset, shape).send(null);
    }

    @Override
    public void putLong(long offset, long value) {
        word.set(JAVA_LONG, 0, value);
        put(offset, word, 0, Long.BYTES);
    }

    @Override
    public void putInt(long offset, int value) {
        word.set(JAVA_INT, 0, value);
        put(offset, word, 0, Integer.BYTES);
    }

    @Override
    public void get(long offset, MemorySegment into, long intoOffset, long length) {
        rules.requireAccess(offset, length, false);
        pieces.ofRun(Header.GET, 0, offset, length);
        fetch(answerInto(into, intoOffset, length));
    }

    @Override
    public void get(long offset, MutableDirectBuffer into, int intoOffset, int length) {
        rules.requireAccess(offset, length, false);
        Answer answer = attachment.answers.begin().filling();
        answer.into.of(into, intoOffset, length);
        answer.cursor.over(0, length);
        pieces.ofRun(Header.GET, 0, offset, length);
        fetch(answer);
    }

    @Override
    public void get(long offset, Shape shape, MemorySegment into, Shape intoShape) {
        fetch(prepareGet(offset, shape, into, intoShape));
    }

    @Override
    public long getLong(long offset) {
        get(offset, word, 0, Long.BYTES);
        return word.get(JAVA_LONG, 0);
    }

    @Override
    public int getInt(long offset) {
        get(offset, word, 0, Integer.BYTES);
        return word.get(JAVA_INT, 0);
    }

    @Override
    public long getAndAddLong(long offset, long delta) {
        return getAndAccumulateLong(offset, delta, Reduction.SUM);
    }

    @Override
    public long startGet(long offset, MemorySegment into) {
        engine.requireRoomForRequest();
        rules.requireAccess(offset, into.byteSize(), false);
        pieces.ofRun(Header.GET, 0, offset, into.byteSize());
        return start(answerInto(into, 0, into.byteSize()), into.byteSize());
    }

    @Override
    public long startGet(long offset, Shape shape, MemorySegment into, Shape intoShape) {
        engine.requireRoomForRequest();
        return start(prepareGet(offset, shape, into, intoShape), shape.length());
    }

    @Override
    public long startGetAndAccumulate(
            long offset, MemorySegment source, MemorySegment into, ValueLayout type, Reduction reduction) {
        engine.requireRoomForRequest();
        Kernel kernel = Kernel.of(type, reduction);
        long length = into.byteSize();
        prepareCombine(Header.GET_ACCUMULATE, offset, kernel, checkedOperands(offset, source, into, kernel), 0, length);
        return start(answerInto(into, 0, length), length);
    }

    @Override
    public void flush() {
        rules.requireOpen();
        VarHandle.fullFence();
        attachment.beginCounted(Header.FLUSH);
        attachment.ask();
    }

    /** The first half of a flush, if one is needed, so that those of many windows can be on their way at once. */
    public void startFlush() {
        if (attachment.hasUnanswered()) {
            attachment.beginCounted(Header.FLUSH);
            Answer answer = attachment.answers.begin();
            attachment.send(answer, 0);
            attachment.answers.letGo(answer);
            attachment.push();
        }
    }

    @Override
    public void flushLocal() {
        rules.requireOpen();
        attachment.awaitAll();
    }

    @Override
    public void sync() {
        rules.requireOpen();
        VarHandle.fullFence();
    }

    /** Tells the owner of a group's window of a post, or of a complete, which follows every operation before it. */
    public void signal(boolean isPost) {
        attachment.beginCounted(isPost ? Header.POST : Header.COMPLETE);
        attachment.send(null, 0);
        attachment.push();
    }

    @Override
    public void putAndNotify(long offset, MemorySegment source, long counterOffset) {
        rules.requireAligned(counterOffset, Long.BYTES, Long.BYTES);
        put(offset, source);
        attachment.begin(Header.NOTIFY, 0, counterOffset, 0, 0);
        attachment.send(null, 0);
        attachment.push();
    }

    @Override
    public long putVersioned(long offset, MemorySegment source) {
        Span.requireAccess(source, false);
        rules.requireAtomic(offset, VERSION_BYTES + source.byteSize(), Long.BYTES, true);
        pieces.source.of(source);
        put(Header.STAGED, 0);
        attachment.begin(Header.PUT_VERSIONED, 0, offset, source.byteSize(), 0);
        return attachment.ask();
    }

    @Override
    public long getVersioned(long offset, MemorySegment into) {
        rules.requireAtomic(offset, VERSION_BYTES + into.byteSize(), Long.BYTES, false);
        Answer answer = answerInto(into, 0, into.byteSize());
        attachment.begin(Header.GET_VERSIONED, 0, offset, into.byteSize(), 0);
        attachment.send(answer, 0);
        pieces.ofRun(Header.GET, Header.STAGED, 0, into.byteSize());
        return fetch(answer);
    }

    @Override
    public WindowLock lockLazily(LockMode mode) {
        return lock.acquireLazily(mode);
    }

    @Override
    public RemoteLock ownLock() {
        return lock;
    }

    @Override
    public void combine(
            long offset, Kernel kernel, MemorySegment source, @Nullable MemorySegment into, long at, long length) {
        prepareCombine(into == null ? Header.ACCUMULATE : Header.GET_ACCUMULATE, offset, kernel, source, at, length);
        if (into == null) {
            pieces.send(null);
        } else {
            fetch(answerInto(into, at, length));
        }
    }

    @Override
    protected void combine(long offset, Kernel kernel, MemorySegment source, @Nullable MemorySegment into) {
        pieces.source.of(source);
        pieces.sourceCursor.over(runs.localShape());
        pieces.ofShape(into == null ? Header.ACCUMULATE : Header.GET_ACCUMULATE, offset, runs.windowShape())
                .with(kernel.arithmetic());
        if (into == null) {
            pieces.send(null);
        } else {
            fetch(answerInto(into, runs.localShape()));
        }
    }

    @Override
    protected long fetchAndCombine(long offset, Arithmetic arithmetic, long operand) {
        Header.writeArithmetic(attachment.begin(Header.FETCH_AND_OP, 0, offset, 0, operand), arithmetic);
        return attachment.ask();
    }

    @Override
    protected long exchange(long offset, int size, long expected, long value) {
        attachment.begin(Header.COMPARE_AND_SWAP, 0, offset, expected, value).putByte(Header.ELEMENT, (byte) size);
        return attachment.ask();
    }

    /** Nobody there can wake this host, so it looks again and again, less often as time goes on. */
    @Override
    protected long awaitCounter(long offset, long count, @Nullable Peer notifier, long timeoutNanos) {
        long deadline = Deadline.afterNanos(Math.max(timeoutNanos, 0));
        Arithmetic read = Kernel.of(JAVA_LONG, Reduction.NO_OP).arithmetic();
        long counter = 0;
        for (long nanos = FIRST_LOOK_NANOS; ; nanos = Math.min(2 * nanos, MAX_LOOK_NANOS)) {
            boolean lost = notifier != null && !notifier.isAlive();
            try {
                Header.writeArithmetic(attachment.begin(Header.FETCH_AND_OP, 0, offset, 0, 0), read);
                counter = attachment.ask(deadline == Deadline.NEVER ? deadline : deadline - Deadline.now());
            } catch (WaitTimeoutException silence) {
                return counter;
            }
            if (counter < count && lost) {
                throw Engine.lossOf(requireNonNull(notifier));
            }
            if (counter >= count || Deadline.hasPassed(deadline)) {
                return counter;
            }
            long nextLook = Math.min(deadline, Deadline.afterNanos(nanos));
            while (engine.pause(nextLook)) {
                rules.requireOpen();
            }
        }
    }

    @Override
    protected void free() {
        attachment.detach();
    }

    private void put(int flags, long offset) {
        pieces.sourceCursor.over(0, pieces.source.length());
        pieces.ofRun(Header.PUT, flags, offset, pieces.source.length()).send(null);
    }

    private Answer prepareGet(long offset, Shape shape, MemorySegment into, Shape intoShape) {
        runs.of(shape, intoShape, into);
        rules.requireAccess(offset, shape.end(), false);
        pieces.ofShape(Header.GET, offset, shape);
        return answerInto(into, intoShape);
    }

    private void prepareCombine(int kind, long offset, Kernel kernel, MemorySegment source, long at, long length) {
        pieces.source.of(source);
        pieces.sourceCursor.over(at, length);
        pieces.ofRun(kind, 0, offset, length).with(kernel.arithmetic());
    }

    private Answer answerInto(MemorySegment into, long at, long length) {
        Answer answer = attachment.answers.begin().filling();
        answer.into.of(into, at, length).requireAccess(true);
        answer.cursor.over(0, length);
        return answer;
    }

    private Answer answerInto(MemorySegment into, Shape shape) {
        Answer answer = answerInto(into, 0, into.byteSize());
        answer.cursor.over(shape);
        return answer;
    }

    /** Sends the operation that {@link #pieces} has been given, and waits for all of its answer. */
    private long fetch(Answer answer) {
        try {
            pieces.send(answer);
            return attachment.require(attachment.await(answer, rules.timeoutNanos()));
        } finally {
            answer.stopFilling();
            attachment.answers.letGo(answer);
        }
    }

    private long start(Answer answer, long length) {
        try {
            pieces.send(answer);
        } catch (RuntimeException e) {
            answer.stopFilling();
            attachment.answers.letGo(answer);
            throw e;
        }
        return attachment.defer(answer, length);
    }
}
