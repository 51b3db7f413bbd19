package io.casement.window.base;

import static java.lang.foreign.ValueLayout.JAVA_DOUBLE;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.util.Objects.requireNonNull;

import io.casement.Peer;
import io.casement.Reduction;
import io.casement.engine.Engine;
import io.casement.reduce.Arithmetic;
import io.casement.reduce.Kernel;
import io.casement.shm.memory.Span;
import io.casement.shm.wait.Deadline;
import io.casement.window.LockMode;
import io.casement.window.Shape;
import io.casement.window.Window;
import io.casement.window.WindowLock;
import io.casement.window.local.LocalWindow;
import io.casement.window.remote.RemoteWindow;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Checks the calls that come in several forms, and brings each down to one that a subclass carries out. */
public abstract sealed class AbstractWindow implements Window permits LocalWindow, RemoteWindow {
    public final Rules rules;
    protected final Engine engine;
    protected final Runs runs = new Runs();

    private final String name;
    private final Consumer<AbstractWindow> onRelease;

    protected AbstractWindow(Engine engine, String name, Rules rules, Consumer<AbstractWindow> onRelease) {
        this.engine = engine;
        this.name = name;
        this.rules = rules;
        this.onRelease = onRelease;
    }

    public abstract AbstractLock ownLock();

    /** Combines an operand into one element, and gives the bits from before. The arguments have been checked. */
    protected abstract long fetchAndCombine(long offset, Arithmetic arithmetic, long operand);

    protected abstract long exchange(long offset, int size, long expected, long value);

    /**
     * Accumulates a run. Unless {@code into} is null, the old values go there, at the same place as in {@code source}.
     */
    public abstract void combine(
            long offset, Kernel kernel, MemorySegment source, @Nullable MemorySegment into, long at, long length);

    /** As the other, for the shapes that {@link #runs} has been given. */
    protected abstract void combine(long offset, Kernel kernel, MemorySegment source, @Nullable MemorySegment into);

    protected abstract long awaitCounter(long offset, long count, @Nullable Peer notifier, long timeoutNanos);

    /** Lets go of what this window holds. Called once, from any thread. */
    protected abstract void free();

    @Override
    public final String name() {
        return name;
    }

    @Override
    public final long size() {
        return rules.size();
    }

    @Override
    public final void setTimeout(Duration timeout) {
        rules.setTimeout(timeout);
    }

    @Override
    public final long getAndAccumulateLong(long offset, long operand, Reduction reduction) {
        return getAndAccumulate(offset, JAVA_LONG, operand, reduction);
    }

    @Override
    public final int getAndAccumulateInt(long offset, int operand, Reduction reduction) {
        return (int) getAndAccumulate(offset, JAVA_INT, operand, reduction);
    }

    @Override
    public final double getAndAccumulateDouble(long offset, double operand, Reduction reduction) {
        long bits = Double.doubleToRawLongBits(operand);
        return Double.longBitsToDouble(getAndAccumulate(offset, JAVA_DOUBLE, bits, reduction));
    }

    public final long getAndAccumulate(long offset, ValueLayout type, long operand, Reduction reduction) {
        Arithmetic arithmetic = Kernel.of(type, reduction).arithmetic();
        rules.requireAtomic(offset, arithmetic.size(), arithmetic.size(), arithmetic.writes());
        return fetchAndCombine(offset, arithmetic, operand);
    }

    @Override
    public final void getAndAccumulate(
            long offset, MemorySegment source, MemorySegment into, ValueLayout type, Reduction reduction) {
        Kernel kernel = Kernel.of(type, reduction);
        combine(offset, kernel, checkedOperands(offset, source, into, kernel), into, 0, into.byteSize());
    }

    @Override
    public final void getAndAccumulate(
            long offset,
            Shape shape,
            MemorySegment source,
            MemorySegment into,
            Shape localShape,
            ValueLayout type,
            Reduction reduction) {
        Runs.requireWithin(localShape, into);
        accumulate(
                offset,
                shape,
                reduction == Reduction.NO_OP ? into : source,
                into,
                localShape,
                Kernel.of(type, reduction));
    }

    @Override
    public final long compareAndExchangeLong(long offset, long expected, long value) {
        return compareAndExchange(offset, Long.BYTES, expected, value);
    }

    @Override
    public final int compareAndExchangeInt(long offset, int expected, int value) {
        return (int) compareAndExchange(offset, Integer.BYTES, expected, value);
    }

    @Override
    public final short compareAndExchangeShort(long offset, short expected, short value) {
        return (short) compareAndExchange(offset, Short.BYTES, expected, value);
    }

    @Override
    public final byte compareAndExchangeByte(long offset, byte expected, byte value) {
        return (byte) compareAndExchange(offset, Byte.BYTES, expected, value);
    }

    public final long compareAndExchange(long offset, int size, long expected, long value) {
        rules.requireAtomic(offset, size, size, true);
        return exchange(offset, size, expected, value);
    }

    @Override
    public final void accumulate(
            long offset, MemorySegment source, long sourceOffset, long length, ValueLayout type, Reduction reduction) {
        Kernel kernel = Kernel.of(type, reduction);
        Objects.checkFromIndexSize(sourceOffset, length, source.byteSize());
        kernel.requireWholeElements(length);
        requireCombinable(offset, length, kernel, source, null);
        combine(offset, kernel, source, null, sourceOffset, length);
    }

    @Override
    public final void accumulate(
            long offset, Shape shape, MemorySegment source, Shape sourceShape, ValueLayout type, Reduction reduction) {
        accumulate(offset, shape, source, null, sourceShape, Kernel.of(type, reduction));
    }

    @Override
    public final long startPut(long offset, MemorySegment source) {
        engine.requireRoomForRequest();
        put(offset, source);
        return engine.completedWindowRequest(source.byteSize());
    }

    @Override
    public final long startPut(long offset, Shape shape, MemorySegment source, Shape sourceShape) {
        engine.requireRoomForRequest();
        put(offset, shape, source, sourceShape);
        return engine.completedWindowRequest(shape.length());
    }

    @Override
    public final long startAccumulate(long offset, MemorySegment source, ValueLayout type, Reduction reduction) {
        engine.requireRoomForRequest();
        accumulate(offset, source, type, reduction);
        return engine.completedWindowRequest(source.byteSize());
    }

    @Override
    public final long awaitNotifications(long counterOffset, long count, Peer notifier) {
        return awaitNotifications(counterOffset, count, requireNonNull(notifier), Deadline.NEVER);
    }

    @Override
    public final long awaitNotifications(long counterOffset, long count, Peer notifier, Duration timeout) {
        return awaitNotifications(
                counterOffset, count, requireNonNull(notifier), TimeUnit.NANOSECONDS.convert(timeout));
    }

    @Override
    public final long awaitNotifications(long counterOffset, long count, Duration timeout) {
        return awaitNotifications(counterOffset, count, null, TimeUnit.NANOSECONDS.convert(timeout));
    }

    @Override
    public final WindowLock lock(LockMode mode) {
        return ownLock().acquire(mode, Deadline.NEVER);
    }

    @Override
    public final WindowLock lock(LockMode mode, Duration timeout) {
        return ownLock().acquire(mode, TimeUnit.NANOSECONDS.convert(timeout));
    }

    @Override
    public final @Nullable WindowLock tryLock(LockMode mode) {
        return ownLock().tryAcquire(mode, 0) ? ownLock() : null;
    }

    @Override
    public final void close() {
        if (!rules.isInGroup()) {
            release();
        }
    }

    /** Closes even a part of a group's window. From any thread. */
    public final void release() {
        synchronized (this) {
            if (rules.isClosed()) {
                return;
            }
            rules.markClosed();
            free();
        }
        onRelease.accept(this);
    }

    @Override
    public final String toString() {
        return rules.toString();
    }

    /** Checks a get-and-accumulate of all of {@code into}, and gives the memory to take its operands from. */
    protected final MemorySegment checkedOperands(
            long offset, MemorySegment source, MemorySegment into, Kernel kernel) {
        MemorySegment operands = kernel.arithmetic().writes() ? source : into;
        long length = into.byteSize();
        if (operands.byteSize() != length) {
            throw new IllegalArgumentException("The source has " + operands.byteSize()
                    + " bytes and the result's buffer " + length + ", but they must have the same");
        }
        kernel.requireWholeElements(length);
        requireCombinable(offset, length, kernel, operands, into);
        return operands;
    }

    private long awaitNotifications(long counterOffset, long count, @Nullable Peer notifier, long timeoutNanos) {
        rules.requireAligned(counterOffset, Long.BYTES, Long.BYTES);
        return awaitCounter(counterOffset, count, notifier, timeoutNanos);
    }

    private void accumulate(
            long offset,
            Shape shape,
            MemorySegment source,
            @Nullable MemorySegment into,
            Shape localShape,
            Kernel kernel) {
        runs.of(shape, localShape, source).requireElements(kernel.arithmetic().size());
        requireCombinable(offset, shape.end(), kernel, source, into);
        combine(offset, kernel, source, into);
    }

    /** Makes every check of an accumulate, so that none can fail once the window has begun to change. */
    private void requireCombinable(
            long offset, long length, Kernel kernel, MemorySegment source, @Nullable MemorySegment into) {
        Span.requireAccess(source, false);
        if (into != null) {
            Span.requireAccess(into, true);
        }
        rules.requireAtomic(
                offset, length, kernel.arithmetic().size(), kernel.arithmetic().writes());
    }
}
