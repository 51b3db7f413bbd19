package io.casement.window.endpoint;

import static java.util.Objects.requireNonNull;

import io.casement.Group;
import io.casement.Peer;
import io.casement.WaitTimeoutException;
import io.casement.shm.wait.Deadline;
import io.casement.window.GroupWindow;
import io.casement.window.LockMode;
import io.casement.window.WindowLock;
import io.casement.window.base.AbstractLock;
import io.casement.window.base.AbstractWindow;
import io.casement.window.base.Rules;
import io.casement.window.local.LocalWindow;
import io.casement.window.remote.Signals;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.SplittableRandom;
import org.agrona.CloseHelper;
import org.agrona.collections.Int2ObjectHashMap;
import org.jspecify.annotations.Nullable;

/** A window for each rank. Of another rank it keeps only a size and a number, until that rank is first used. */
public final class LocalGroupWindow implements GroupWindow {
    private static final Duration ATTACH_PATIENCE = Duration.ofSeconds(10);
    private static final long FAILED = -1;

    private final Group group;
    private final Epochs epochs;
    /** For each rank, its size and the number in its window's name. */
    private final long[] directory;

    private final Parts parts;
    private final Int2ObjectHashMap<GroupLock> assertedLocks = new Int2ObjectHashMap<>();
    private final LocalWindow own;
    private final GroupLock allLock;
    private boolean closed;

    private LocalGroupWindow(Group fences, Group group, LocalWindow own, Signals signals, long[] directory) {
        this.group = group;
        this.own = own;
        this.directory = directory;
        parts = new Parts(group, signals, this::attach);
        epochs = new Epochs(fences, group, parts);
        allLock = new GroupLock(this::endLockAll);
        parts.at(group.rank());
    }

    public static GroupWindow create(Group parent, long size) {
        Group fences = parent.duplicate();
        long number = new SplittableRandom().nextLong(Long.MAX_VALUE);
        LocalWindow own = null;
        Signals signals = null;
        RuntimeException failure = null;
        try {
            own = Windows.of(fences.endpoint()).create(nameFor(number), size);
            signals = Windows.of(fences.endpoint()).signalsOf(own);
        } catch (RuntimeException e) {
            failure = e;
        }
        try {
            long[] directory = new long[2 * fences.size()];
            long[] entry = {own == null ? FAILED : size, number};
            fences.allGather(MemorySegment.ofArray(entry), MemorySegment.ofArray(directory));
            for (int rank = 0; rank < fences.size(); rank++) {
                if (directory[2 * rank] == FAILED) {
                    throw new IllegalStateException(
                            "Rank " + rank + " could not create its part of the group's window");
                }
            }
            return new LocalGroupWindow(
                    fences, fences.duplicate(), requireNonNull(own), requireNonNull(signals), directory);
        } catch (RuntimeException e) {
            CloseHelper.closeAll(own, fences);
            throw failure == null ? e : failure;
        }
    }

    @Override
    public MemorySegment segment() {
        return own.segment();
    }

    @Override
    public long size(int rank) {
        return directory[2 * requireRank(rank)];
    }

    @Override
    public AbstractWindow at(int rank) {
        requireOpen();
        return parts.at(requireRank(rank));
    }

    @Override
    public void setTimeout(Duration timeout) {
        epochs.setTimeout(timeout);
        parts.attached().forEach(window -> window.setTimeout(timeout));
    }

    @Override
    public void fence() {
        requireOpen();
        epochs.fence(true);
    }

    @Override
    public void finalFence() {
        requireOpen();
        epochs.fence(false);
    }

    @Override
    public void post(int... origins) {
        requireOpen();
        epochs.post(origins, true);
    }

    @Override
    public void postNoCheck(int... origins) {
        requireOpen();
        epochs.post(origins, false);
    }

    @Override
    public void start(int... targets) {
        requireOpen();
        epochs.start(targets, true);
    }

    @Override
    public void startNoCheck(int... targets) {
        requireOpen();
        epochs.start(targets, false);
    }

    @Override
    public void complete() {
        requireOpen();
        epochs.complete();
    }

    @Override
    public void await() {
        if (!await(epochs.timeout())) {
            throw new WaitTimeoutException("The ranks " + epochs.awaitedOrigins() + " did not complete within "
                    + epochs.timeout().toMillis() + " ms");
        }
    }

    @Override
    public boolean await(Duration timeout) {
        requireOpen();
        return epochs.awaitOrigins(timeout);
    }

    @Override
    public boolean test() {
        return await(Duration.ZERO);
    }

    @Override
    public WindowLock lockAll() {
        return requireNonNull(lockAll(Deadline.NEVER, true));
    }

    @Override
    public WindowLock lockAll(Duration timeout) {
        return requireNonNull(lockAll(Deadline.after(timeout), true));
    }

    @Override
    public @Nullable WindowLock tryLockAll() {
        return lockAll(Deadline.PASSED, false);
    }

    @Override
    public WindowLock lockNoCheck(int rank) {
        Rules rules = at(rank).rules;
        rules.requireLockable(LockMode.SHARED);
        rules.onLockChanged(true);
        return requireNonNull(assertedLocks.get(rank)).markHeld();
    }

    @Override
    public WindowLock lockAllNoCheck() {
        requireOpen();
        epochs.requireLockAllAllowed();
        epochs.setLockedAll(true);
        return allLock.markHeld();
    }

    @Override
    public void flushAll() {
        own.flushLocal();
        parts.flush();
    }

    @Override
    public void flushLocalAll() {
        own.flushLocal();
        parts.flushLocal();
    }

    @Override
    public void sync() {
        own.sync();
    }

    @Override
    public void close() {
        if (closed) {
            return;
        }
        closed = true;
        try (group) {
            if (!own.rules.isClosed()) {
                epochs.awaitOthersClosing();
            }
        } finally {
            parts.attached().forEach(AbstractWindow::release);
        }
    }

    private @Nullable WindowLock lockAll(long deadline, boolean insist) {
        requireOpen();
        epochs.requireLockAllAllowed();
        boolean wasInFence = epochs.isInFence();
        boolean all = false;
        try {
            for (int rank = 0; rank < group.size(); rank++) {
                AbstractLock lock = at(rank).ownLock();
                long nanos = deadline == Deadline.NEVER ? deadline : deadline - Deadline.now();
                if (insist) {
                    lock.acquire(LockMode.SHARED, nanos);
                } else if (!lock.tryAcquire(LockMode.SHARED, 0)) {
                    return null;
                }
                allLock.add(lock);
            }
            all = true;
        } finally {
            if (!all) {
                allLock.releaseLocks();
                epochs.restoreFence(wasInFence);
            }
        }
        epochs.setLockedAll(true);
        return allLock.markHeld();
    }

    private void endLockAll() {
        epochs.setLockedAll(false);
        parts.flush();
    }

    private AbstractWindow attach(int rank) {
        Peer owner = group.peer(rank);
        // It was made before this rank heard of it, so there is nothing to wait for.
        AbstractWindow window = rank == group.rank()
                ? own
                : Windows.of(owner).attach(owner, nameFor(directory[2 * rank + 1]), true, ATTACH_PATIENCE);
        window.rules.joinGroup(epochs.new Target(rank));
        window.setTimeout(epochs.timeout());
        assertedLocks.put(rank, new GroupLock(() -> {
            window.rules.onLockChanged(false);
            window.flush();
        }));
        return window;
    }

    private void requireOpen() {
        if (closed || own.rules.isClosed()) {
            throw new IllegalStateException("This group window has been closed");
        }
    }

    private int requireRank(int rank) {
        if (rank < 0 || rank >= group.size()) {
            throw new IllegalArgumentException("There is no rank " + rank + " in a group of " + group.size());
        }
        return rank;
    }

    private static String nameFor(long number) {
        return "group-" + Long.toHexString(number);
    }
}
