package io.casement.window.local;

import static io.casement.window.local.WindowLayout.DATA;
import static java.lang.foreign.ValueLayout.JAVA_DOUBLE;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.util.Objects.requireNonNull;

import io.casement.Peer;
import io.casement.Reduction;
import io.casement.engine.Engine;
import io.casement.reduce.Arithmetic;
import io.casement.reduce.Kernel;
import io.casement.shm.memory.Mapping;
import io.casement.shm.memory.Span;
import io.casement.shm.wait.Deadline;
import io.casement.window.LockMode;
import io.casement.window.Shape;
import io.casement.window.Window;
import io.casement.window.WindowLock;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.lang.invoke.VarHandle;
import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import org.agrona.CloseHelper;
import org.agrona.DirectBuffer;
import org.agrona.MutableDirectBuffer;
import org.jspecify.annotations.Nullable;

/** A window whose memory is mapped here. Each call asks the {@link Rules}, and then copies or passes the work on. */
public final class LocalWindow implements Window {
    final Rules rules;
    final TicketLock lock;

    private final Windows registry;
    private final Engine engine;
    private final String name;
    private final WindowFile file;
    private final Mapping memory;
    private final Origins origins;
    private final Atomics atomics;
    private final Versions versions;
    private final Notifications notifications;

    private final Span bytes = new Span();
    private final Runs runs = new Runs();

    LocalWindow(Windows registry, Engine engine, String owner, String name, WindowFile file, boolean writable) {
        this.registry = registry;
        this.engine = engine;
        this.name = name;
        this.file = file;
        memory = file.memory;
        rules = new Rules("window " + name + " of " + owner, file, writable);
        origins = new Origins(file, engine.residence());
        Stall stall = new Stall(engine, origins, rules);
        atomics = new Atomics(memory, file.size, new Gate(rules, memory, origins, stall));
        versions = new Versions(rules, memory, origins, stall);
        notifications = new Notifications(memory, origins, atomics, stall);
        lock = new TicketLock(rules, memory, origins, stall);
    }

    @Override
    public String name() {
        return name;
    }

    @Override
    public long size() {
        return file.size;
    }

    @Override
    public MemorySegment segment() {
        rules.requireOpen();
        return memory.segment(DATA, file.size, rules.isWritable());
    }

    @Override
    public boolean isOwnerAlive() {
        rules.requireOpen();
        return file.isHeld(WindowLayout.OWNER_SLOT);
    }

    @Override
    public void setTimeout(Duration timeout) {
        rules.setTimeout(timeout);
    }

    @Override
    public void put(long offset, MemorySegment source, long sourceOffset, long length) {
        rules.requireAccess(offset, length, true);
        memory.putBytes(DATA + offset, source, sourceOffset, length);
    }

    @Override
    public void put(long offset, DirectBuffer source, int sourceOffset, int length) {
        rules.requireAccess(offset, length, true);
        bytes.of(source, sourceOffset, length).copyTo(0, memory, DATA + offset, length);
    }

    @Override
    public void put(long offset, Shape shape, MemorySegment source, Shape sourceShape) {
        runs.of(shape, sourceShape, source);
        rules.requireAccess(offset, shape.end(), true);
        while (runs.next()) {
            memory.putBytes(DATA + offset + runs.windowOffset, source, runs.localOffset, runs.length);
        }
    }

    @Override
    public void putLong(long offset, long value) {
        rules.requireAccess(offset, Long.BYTES, true);
        memory.putLong(DATA + offset, value);
    }

    @Override
    public void putInt(long offset, int value) {
        rules.requireAccess(offset, Integer.BYTES, true);
        memory.putInt(DATA + offset, value);
    }

    @Override
    public void get(long offset, MemorySegment into, long intoOffset, long length) {
        rules.requireAccess(offset, length, false);
        memory.getBytes(DATA + offset, into, intoOffset, length);
        confirmRead();
    }

    @Override
    public void get(long offset, MutableDirectBuffer into, int intoOffset, int length) {
        rules.requireAccess(offset, length, false);
        bytes.of(into, intoOffset, length).copyFrom(memory, DATA + offset, 0, length);
        confirmRead();
    }

    @Override
    public void get(long offset, Shape shape, MemorySegment into, Shape intoShape) {
        runs.of(shape, intoShape, into);
        rules.requireAccess(offset, shape.end(), false);
        while (runs.next()) {
            memory.getBytes(DATA + offset + runs.windowOffset, into, runs.localOffset, runs.length);
        }
        confirmRead();
    }

    @Override
    public long getLong(long offset) {
        rules.requireAccess(offset, Long.BYTES, false);
        return confirmed(memory.getLong(DATA + offset));
    }

    @Override
    public int getInt(long offset) {
        rules.requireAccess(offset, Integer.BYTES, false);
        return (int) confirmed(memory.getInt(DATA + offset));
    }

    @Override
    public long getAndAddLong(long offset, long delta) {
        rules.requireAtomic(offset, Long.BYTES, Long.BYTES, true);
        return confirmed(atomics.getAndAddLong(offset, delta));
    }

    @Override
    public long getAndAccumulateLong(long offset, long operand, Reduction reduction) {
        return getAndAccumulate(offset, JAVA_LONG, operand, reduction);
    }

    @Override
    public int getAndAccumulateInt(long offset, int operand, Reduction reduction) {
        return (int) getAndAccumulate(offset, JAVA_INT, operand, reduction);
    }

    @Override
    public double getAndAccumulateDouble(long offset, double operand, Reduction reduction) {
        long bits = Double.doubleToRawLongBits(operand);
        return Double.longBitsToDouble(getAndAccumulate(offset, JAVA_DOUBLE, bits, reduction));
    }

    @Override
    public long compareAndExchangeLong(long offset, long expected, long value) {
        return compareAndExchange(offset, Long.BYTES, expected, value);
    }

    @Override
    public int compareAndExchangeInt(long offset, int expected, int value) {
        return (int) compareAndExchange(offset, Integer.BYTES, expected, value);
    }

    @Override
    public short compareAndExchangeShort(long offset, short expected, short value) {
        return (short) compareAndExchange(offset, Short.BYTES, expected, value);
    }

    @Override
    public byte compareAndExchangeByte(long offset, byte expected, byte value) {
        return (byte) compareAndExchange(offset, Byte.BYTES, expected, value);
    }

    @Override
    public void accumulate(
            long offset, MemorySegment source, long sourceOffset, long length, ValueLayout type, Reduction reduction) {
        Kernel kernel = Kernel.of(type, reduction);
        Objects.checkFromIndexSize(sourceOffset, length, source.byteSize());
        kernel.requireWholeElements(length);
        begin(offset, length, kernel, source, null);
        atomics.accumulate(offset, kernel, source, null, sourceOffset, length);
        confirmRead();
    }

    @Override
    public void accumulate(
            long offset, Shape shape, MemorySegment source, Shape sourceShape, ValueLayout type, Reduction reduction) {
        accumulate(offset, shape, source, null, sourceShape, Kernel.of(type, reduction));
    }

    @Override
    public void getAndAccumulate(
            long offset, MemorySegment source, MemorySegment into, ValueLayout type, Reduction reduction) {
        Kernel kernel = Kernel.of(type, reduction);
        MemorySegment operands = reduction == Reduction.NO_OP ? into : source;
        long length = into.byteSize();
        if (operands.byteSize() != length) {
            throw new IllegalArgumentException("The source has " + operands.byteSize()
                    + " bytes and the result's buffer " + length + ", but they must have the same");
        }
        kernel.requireWholeElements(length);
        begin(offset, length, kernel, operands, into);
        atomics.accumulate(offset, kernel, operands, into, 0, length);
        confirmRead();
    }

    @Override
    public void getAndAccumulate(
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
    public long startPut(long offset, MemorySegment source) {
        engine.requireRoomForRequest();
        put(offset, source);
        return engine.completedWindowRequest(source.byteSize());
    }

    @Override
    public long startGet(long offset, MemorySegment into) {
        engine.requireRoomForRequest();
        get(offset, into);
        return engine.completedWindowRequest(into.byteSize());
    }

    @Override
    public long startPut(long offset, Shape shape, MemorySegment source, Shape sourceShape) {
        engine.requireRoomForRequest();
        put(offset, shape, source, sourceShape);
        return engine.completedWindowRequest(shape.length());
    }

    @Override
    public long startGet(long offset, Shape shape, MemorySegment into, Shape intoShape) {
        engine.requireRoomForRequest();
        get(offset, shape, into, intoShape);
        return engine.completedWindowRequest(shape.length());
    }

    @Override
    public long startAccumulate(long offset, MemorySegment source, ValueLayout type, Reduction reduction) {
        engine.requireRoomForRequest();
        accumulate(offset, source, type, reduction);
        return engine.completedWindowRequest(source.byteSize());
    }

    @Override
    public long startGetAndAccumulate(
            long offset, MemorySegment source, MemorySegment into, ValueLayout type, Reduction reduction) {
        engine.requireRoomForRequest();
        getAndAccumulate(offset, source, into, type, reduction);
        return engine.completedWindowRequest(into.byteSize());
    }

    @Override
    public void flush() {
        VarHandle.fullFence();
        rules.requireCurrent();
    }

    @Override
    public void flushLocal() {
        rules.requireCurrent();
    }

    @Override
    public void sync() {
        flush();
    }

    @Override
    public void putAndNotify(long offset, MemorySegment source, long counterOffset) {
        rules.requireAligned(counterOffset, Long.BYTES, Long.BYTES);
        put(offset, source);
        notifications.add(counterOffset, source.byteSize());
        rules.requireOpen();
    }

    @Override
    public long awaitNotifications(long counterOffset, long count, Peer notifier) {
        return awaitNotifications(counterOffset, count, requireNonNull(notifier), Deadline.NEVER);
    }

    @Override
    public long awaitNotifications(long counterOffset, long count, Peer notifier, Duration timeout) {
        return awaitNotifications(
                counterOffset, count, requireNonNull(notifier), TimeUnit.NANOSECONDS.convert(timeout));
    }

    @Override
    public long awaitNotifications(long counterOffset, long count, Duration timeout) {
        return awaitNotifications(counterOffset, count, null, TimeUnit.NANOSECONDS.convert(timeout));
    }

    @Override
    public long putVersioned(long offset, MemorySegment source) {
        Span.requireAccess(source, false);
        rules.requireAtomic(offset, VERSION_BYTES + source.byteSize(), Long.BYTES, true);
        return confirmed(versions.write(offset, source));
    }

    @Override
    public long getVersioned(long offset, MemorySegment into) {
        rules.requireAtomic(offset, VERSION_BYTES + into.byteSize(), Long.BYTES, false);
        return confirmed(versions.read(offset, into));
    }

    @Override
    public WindowLock lock(LockMode mode) {
        return lock.acquire(mode, Deadline.NEVER);
    }

    @Override
    public WindowLock lock(LockMode mode, Duration timeout) {
        return lock.acquire(mode, TimeUnit.NANOSECONDS.convert(timeout));
    }

    @Override
    public @Nullable WindowLock tryLock(LockMode mode) {
        return lock.tryAcquire(mode, 0) ? lock : null;
    }

    @Override
    public void close() {
        if (!rules.isInGroup()) {
            release();
        }
    }

    @Override
    public String toString() {
        return rules.toString();
    }

    /** From any thread. */
    void release() {
        synchronized (this) {
            if (rules.isClosed()) {
                return;
            }
            rules.markClosed();
            CloseHelper.closeAll(file, origins);
        }
        registry.forget(this);
    }

    boolean isOwned() {
        return file.slot == WindowLayout.OWNER_SLOT;
    }

    boolean isReplaced() {
        return file.isReplaced();
    }

    private long awaitNotifications(long counterOffset, long count, @Nullable Peer notifier, long timeoutNanos) {
        rules.requireAligned(counterOffset, Long.BYTES, Long.BYTES);
        return confirmed(notifications.await(counterOffset, count, notifier, timeoutNanos));
    }

    private long getAndAccumulate(long offset, ValueLayout type, long operand, Reduction reduction) {
        Arithmetic arithmetic = Kernel.of(type, reduction).arithmetic();
        rules.requireAtomic(offset, arithmetic.size(), arithmetic.size(), arithmetic.writes());
        return confirmed(atomics.getAndAccumulate(offset, arithmetic, operand));
    }

    private long compareAndExchange(long offset, int size, long expected, long value) {
        rules.requireAtomic(offset, size, size, true);
        return confirmed(atomics.compareAndExchange(offset, size, expected, value));
    }

    private void accumulate(
            long offset,
            Shape shape,
            MemorySegment source,
            @Nullable MemorySegment into,
            Shape localShape,
            Kernel kernel) {
        runs.of(shape, localShape, source).requireElements(kernel.arithmetic().size());
        begin(offset, shape.end(), kernel, source, into);
        while (runs.next()) {
            atomics.accumulate(offset + runs.windowOffset, kernel, source, into, runs.localOffset, runs.length);
        }
        confirmRead();
    }

    /** Makes every check of an accumulate, so that none can fail once the window has begun to change. */
    private void begin(long offset, long length, Kernel kernel, MemorySegment source, @Nullable MemorySegment into) {
        Span.requireAccess(source, false);
        if (into != null) {
            Span.requireAccess(into, true);
        }
        rules.requireAtomic(
                offset, length, kernel.arithmetic().size(), kernel.arithmetic().writes());
        atomics.beginAccumulate();
    }

    private long confirmed(long result) {
        confirmRead();
        return result;
    }

    // The fence keeps the read before the check, and inside any loop that is waiting for the bytes to change.
    private void confirmRead() {
        VarHandle.acquireFence();
        rules.requireOpen();
    }
}
