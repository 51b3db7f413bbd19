package io.casement.window.local;

import static java.util.Objects.requireNonNull;

import io.casement.Reduction;
import io.casement.WaitTimeoutException;
import io.casement.engine.Engine;
import io.casement.reduce.Kernel;
import io.casement.shm.memory.Mapping;
import io.casement.shm.memory.Span;
import io.casement.window.LockMode;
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

/**
 * A window whose memory is mapped here. This class checks arguments, and then copies or passes the call on.
 *
 * <p>Closing from another thread turns the memory into private zeros, so a call that reports anything checks for that
 * afterwards.
 */
public final class LocalWindow implements Window {
    private final Windows registry;
    private final String owner;
    private final String name;
    private final WindowFile file;
    private final Mapping memory;
    private final long size;
    private final Origins origins;
    private final Atomics atomics;
    private final TicketLock lock;
    private final Span bytes = new Span();
    private long timeoutNanos = Long.MAX_VALUE;
    private volatile boolean closed;

    LocalWindow(Windows registry, Engine engine, String owner, String name, WindowFile file) {
        this.registry = registry;
        this.owner = owner;
        this.name = name;
        this.file = file;
        memory = file.memory;
        size = file.size;
        origins = new Origins(file, engine.residence());
        Stall stall = new Stall(engine, origins, this::requireCurrent);
        atomics = new Atomics(memory, size, new Gate(this, memory, origins, stall));
        lock = new TicketLock(this, memory, origins, stall);
    }

    @Override
    public String name() {
        return name;
    }

    @Override
    public long size() {
        return size;
    }

    @Override
    public MemorySegment segment() {
        requireOpen();
        return memory.segment(WindowLayout.DATA, size, true);
    }

    @Override
    public boolean isOwnerAlive() {
        requireOpen();
        return file.isHeld(WindowLayout.OWNER_SLOT);
    }

    @Override
    public void setTimeout(Duration timeout) {
        timeoutNanos = TimeUnit.NANOSECONDS.convert(timeout);
    }

    @Override
    public void put(long offset, MemorySegment source, long sourceOffset, long length) {
        put(offset, bytes.of(source, sourceOffset, length));
    }

    @Override
    public void put(long offset, DirectBuffer source, int sourceOffset, int length) {
        put(offset, bytes.of(source, sourceOffset, length));
    }

    @Override
    public void get(long offset, MemorySegment into, long intoOffset, long length) {
        get(offset, bytes.of(into, intoOffset, length));
    }

    @Override
    public void get(long offset, MutableDirectBuffer into, int intoOffset, int length) {
        get(offset, bytes.of(into, intoOffset, length));
    }

    @Override
    public void flush() {
        VarHandle.fullFence();
        requireCurrent();
    }

    @Override
    public long getAndAddLong(long offset, long delta) {
        requireElements(offset, Long.BYTES, Long.BYTES);
        return ifStillOpen(atomics.getAndAddLong(offset, delta));
    }

    @Override
    public long compareAndExchangeLong(long offset, long expected, long value) {
        requireElements(offset, Long.BYTES, Long.BYTES);
        return ifStillOpen(atomics.compareAndExchange(offset, Long.BYTES, expected, value));
    }

    @Override
    public void accumulate(
            long offset, MemorySegment source, long sourceOffset, long length, ValueLayout type, Reduction reduction) {
        Kernel kernel = Kernel.of(type, reduction);
        kernel.requireWholeElements(length);
        Objects.checkFromIndexSize(sourceOffset, length, source.byteSize());
        requireElements(offset, length, kernel.arithmetic().size());
        atomics.accumulate(offset, kernel, source, sourceOffset, null, 0, length);
        requireOpen();
    }

    @Override
    public WindowLock lock(LockMode mode) {
        return requireNonNull(lock(mode, Long.MAX_VALUE));
    }

    @Override
    public WindowLock lock(LockMode mode, Duration timeout) {
        WindowLock held = lock(mode, TimeUnit.NANOSECONDS.convert(timeout));
        if (held == null) {
            throw new WaitTimeoutException("Could not lock the " + this + " within " + timeout.toMillis()
                    + " ms: it is held by " + lock.describeBlocker() + ", which is alive");
        }
        return held;
    }

    @Override
    public @Nullable WindowLock tryLock(LockMode mode) {
        return lock(mode, 0);
    }

    @Override
    public void close() {
        synchronized (this) {
            if (closed) {
                return;
            }
            closed = true;
            CloseHelper.closeAll(file, origins);
        }
        registry.forget(this);
    }

    @Override
    public String toString() {
        return "window " + name + " of " + owner;
    }

    boolean isOwned() {
        return file.slot == WindowLayout.OWNER_SLOT;
    }

    boolean isReplaced() {
        return file.isReplaced();
    }

    long timeoutNanos() {
        return timeoutNanos;
    }

    WaitTimeoutException stalledBy(String origin, String activity) {
        return new WaitTimeoutException(
                "Gave up on the " + this + " after " + TimeUnit.NANOSECONDS.toMillis(timeoutNanos) + " ms: " + origin
                        + " is alive, but has stopped in the middle of " + activity + ". Resume or end it");
    }

    void requireOpen() {
        if (closed) {
            throw new IllegalStateException("The " + this + " has been closed");
        }
    }

    void requireCurrent() {
        if (file.isReplaced()) {
            throw new IllegalStateException("The " + this + " has been replaced by a new one. Attach to that");
        }
        requireOpen();
    }

    private void put(long offset, Span source) {
        requireRange(offset, source.length());
        source.copyTo(0, memory, WindowLayout.DATA + offset, source.length());
    }

    private void get(long offset, Span into) {
        requireRange(offset, into.length());
        into.copyFrom(memory, WindowLayout.DATA + offset, 0, into.length());
        // Keeps the copy before the check, and inside any loop that is waiting for the bytes to change.
        VarHandle.acquireFence();
        requireOpen();
    }

    private @Nullable WindowLock lock(LockMode mode, long nanos) {
        requireCurrent();
        boolean held = lock.acquire(mode, nanos);
        requireOpen();
        return held ? lock : null;
    }

    private long ifStillOpen(long result) {
        requireOpen();
        return result;
    }

    private void requireRange(long offset, long length) {
        requireOpen();
        if (offset < 0 || offset > size - length) {
            throw new IndexOutOfBoundsException(
                    length + " bytes at offset " + offset + " lie outside the " + this + ", which has " + size);
        }
    }

    private void requireElements(long offset, long length, int elementBytes) {
        requireRange(offset, length);
        if ((offset & (elementBytes - 1)) != 0) {
            throw new IllegalArgumentException("The offset " + offset + " in the " + this
                    + " is misaligned: an atomic or an accumulate needs a multiple of " + elementBytes);
        }
        requireCurrent();
    }
}
