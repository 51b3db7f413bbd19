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
import io.casement.shm.wait.Deadline;
import io.casement.window.Shape;
import io.casement.window.base.AbstractWindow;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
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
        super(engine, engine.guard(), name, attachment.rules, onRelease);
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
    protected boolean isQuick(long offset, long length, boolean write) {
        return false;
    }

    @Override
    protected boolean hasOwner() {
        try {
            Header.write(attachment.record, Header.IS_OWNED, 0, 0, 0, 0);
            return attachment.ask() != 0;
        } catch (PeerLostException lost) {
            return false;
        }
    }

    @Override
    protected void write(long offset, MemorySegment source, long sourceOffset, long length) {
        pieces.source.of(source, sourceOffset, length);
        put(0, offset);
    }

    @Override
    protected void write(long offset, DirectBuffer source, int sourceOffset, int length) {
        pieces.source.of(source, sourceOffset, length);
        put(0, offset);
    }

    @Override
    protected void writeRuns(long offset, MemorySegment source) {
        pieces.source.of(source);
        pieces.sourceCursor.over(runs.localShape());
        pieces.ofShape(Header.PUT, offset, runs.windowShape()).send(null);
    }

    @Override
    protected void writeLong(long offset, long value) {
        word.set(JAVA_LONG, 0, value);
        write(offset, word, 0, Long.BYTES);
    }

    @Override
    protected void writeInt(long offset, int value) {
        word.set(JAVA_INT, 0, value);
        write(offset, word, 0, Integer.BYTES);
    }

    @Override
    protected void read(long offset, MemorySegment into, long intoOffset, long length) {
        pieces.ofRun(Header.GET, 0, offset, length);
        fetch(answerInto(into, intoOffset, length));
    }

    @Override
    protected void read(long offset, MutableDirectBuffer into, int intoOffset, int length) {
        Answer answer = attachment.answers.begin().filling();
        answer.into.of(into, intoOffset, length);
        answer.cursor.over(0, length);
        pieces.ofRun(Header.GET, 0, offset, length);
        fetch(answer);
    }

    @Override
    protected void readRuns(long offset, MemorySegment into) {
        fetch(prepareGet(offset, into));
    }

    @Override
    protected long readLong(long offset) {
        read(offset, word, 0, Long.BYTES);
        return word.get(JAVA_LONG, 0);
    }

    @Override
    protected int readInt(long offset) {
        read(offset, word, 0, Integer.BYTES);
        return word.get(JAVA_INT, 0);
    }

    @Override
    protected long fetchAndAdd(long offset, long delta) {
        return fetchAndCombine(offset, Kernel.of(JAVA_LONG, Reduction.SUM).arithmetic(), delta);
    }

    @Override
    protected long startRead(long offset, MemorySegment into) {
        pieces.ofRun(Header.GET, 0, offset, into.byteSize());
        return start(answerInto(into, 0, into.byteSize()), into.byteSize());
    }

    @Override
    protected long startReadRuns(long offset, MemorySegment into) {
        return start(prepareGet(offset, into), runs.windowShape().length());
    }

    @Override
    protected long startCombine(long offset, Kernel kernel, MemorySegment source, MemorySegment into) {
        long length = into.byteSize();
        prepareCombine(Header.GET_ACCUMULATE, offset, kernel, source, 0, length);
        return start(answerInto(into, 0, length), length);
    }

    @Override
    protected void complete() {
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
    protected void completeLocally() {
        rules.requireOpen();
        attachment.awaitAll();
    }

    @Override
    protected void fence() {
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
    protected void addNotification(long counterOffset, long bytesPut) {
        attachment.begin(Header.NOTIFY, 0, counterOffset, 0, 0);
        attachment.send(null, 0);
        attachment.push();
    }

    @Override
    protected long writeVersioned(long offset, MemorySegment source) {
        pieces.source.of(source);
        put(Header.STAGED, 0);
        attachment.begin(Header.PUT_VERSIONED, 0, offset, source.byteSize(), 0);
        return attachment.ask();
    }

    @Override
    protected long readVersioned(long offset, MemorySegment into) {
        Answer answer = answerInto(into, 0, into.byteSize());
        attachment.begin(Header.GET_VERSIONED, 0, offset, into.byteSize(), 0);
        attachment.send(answer, 0);
        pieces.ofRun(Header.GET, Header.STAGED, 0, into.byteSize());
        return fetch(answer);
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
    protected void combineRuns(long offset, Kernel kernel, MemorySegment source, @Nullable MemorySegment into) {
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

    private Answer prepareGet(long offset, MemorySegment into) {
        pieces.ofShape(Header.GET, offset, runs.windowShape());
        return answerInto(into, runs.localShape());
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
