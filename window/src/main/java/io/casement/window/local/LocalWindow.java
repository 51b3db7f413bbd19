package io.casement.window.local;

import static io.casement.window.local.WindowLayout.DATA;

import io.casement.Peer;
import io.casement.Reduction;
import io.casement.engine.Engine;
import io.casement.reduce.Arithmetic;
import io.casement.reduce.Kernel;
import io.casement.shm.memory.Mapping;
import io.casement.shm.memory.Span;
import io.casement.transport.Link;
import io.casement.window.LockMode;
import io.casement.window.Shape;
import io.casement.window.WindowLock;
import io.casement.window.base.AbstractWindow;
import io.casement.window.base.Rules;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.lang.invoke.VarHandle;
import java.util.function.Consumer;
import org.agrona.DirectBuffer;
import org.agrona.MutableDirectBuffer;
import org.jspecify.annotations.Nullable;

/** A window whose memory is mapped here. Each call asks the {@link Rules}, and then copies or passes the work on. */
public final class LocalWindow extends AbstractWindow {
    private final WindowFile file;
    private final Mapping memory;

    private final Atomics atomics;
    private final Versions versions;
    private final Notifications notifications;
    private final TicketLock lock;
    private final Span bytes = new Span();

    /**
     * What a window is opened as. {@code principal} is null, or the link to the host that this origin stands in for.
     */
    public record Role(
            String owner,
            String name,
            boolean writable,
            @Nullable Link principal) {}

    public LocalWindow(Engine engine, WindowFile file, Role role, Consumer<AbstractWindow> onRelease) {
        super(
                engine,
                role.name,
                new Rules(role.owner, role.name, file.size, role.writable, file.replacedFlag()),
                onRelease);
        this.file = file;
        memory = file.memory;
        Link principal = role.principal;
        Origins origins = new Origins(
                file,
                engine.residence(),
                principal == null ? engine.residence().file().name() : principal.peerName());
        Stall stall = principal == null ? new PatientStall(engine, origins, rules) : new BriefStall();
        atomics = new Atomics(memory, file.size, new Gate(rules, memory, origins, stall));
        versions = new Versions(rules, memory, origins, stall);
        notifications = new Notifications(memory, origins, atomics, stall);
        lock = new TicketLock(engine, rules, memory, origins, stall);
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
    public long startGet(long offset, MemorySegment into) {
        engine.requireRoomForRequest();
        get(offset, into);
        return engine.completedWindowRequest(into.byteSize());
    }

    @Override
    public long startGet(long offset, Shape shape, MemorySegment into, Shape intoShape) {
        engine.requireRoomForRequest();
        get(offset, shape, into, intoShape);
        return engine.completedWindowRequest(shape.length());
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
    public WindowLock lockLazily(LockMode mode) {
        return lock(mode);
    }

    @Override
    public TicketLock ownLock() {
        return lock;
    }

    public boolean isOwned() {
        return file.slot == WindowLayout.OWNER_SLOT;
    }

    public void touchPages() {
        memory.touchPages();
    }

    @Override
    public void combine(
            long offset, Kernel kernel, MemorySegment source, @Nullable MemorySegment into, long at, long length) {
        atomics.beginAccumulate();
        atomics.accumulate(offset, kernel, source, into, at, length);
        confirmRead();
    }

    @Override
    protected void combine(long offset, Kernel kernel, MemorySegment source, @Nullable MemorySegment into) {
        atomics.beginAccumulate();
        while (runs.next()) {
            atomics.accumulate(offset + runs.windowOffset, kernel, source, into, runs.localOffset, runs.length);
        }
        confirmRead();
    }

    @Override
    protected long fetchAndCombine(long offset, Arithmetic arithmetic, long operand) {
        return confirmed(atomics.getAndAccumulate(offset, arithmetic, operand));
    }

    @Override
    protected long exchange(long offset, int size, long expected, long value) {
        return confirmed(atomics.compareAndExchange(offset, size, expected, value));
    }

    @Override
    protected long awaitCounter(long offset, long count, @Nullable Peer notifier, long timeoutNanos) {
        return confirmed(notifications.await(offset, count, notifier, timeoutNanos));
    }

    @Override
    protected void free() {
        file.close();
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
