package io.casement.tests.contract;

import static io.casement.tests.support.Payloads.assertPattern;
import static io.casement.tests.support.Payloads.buffer;
import static io.casement.tests.support.Payloads.pattern;
import static io.casement.tests.support.Sandbox.BRIEFLY;
import static io.casement.tests.support.Sandbox.PATIENCE;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.casement.Endpoint;
import io.casement.Group;
import io.casement.Peer;
import io.casement.Reduction;
import io.casement.tests.support.BusyThread;
import io.casement.tests.support.Contract;
import io.casement.window.GroupWindow;
import io.casement.window.LockMode;
import io.casement.window.Shape;
import io.casement.window.Window;
import io.casement.window.WindowLock;
import java.lang.foreign.MemorySegment;
import java.lang.reflect.Proxy;
import java.util.List;
import java.util.Set;
import org.agrona.MutableDirectBuffer;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** A second thread calls a window while the first is inside a call to its endpoint. */
class WindowThreadsTest extends Contract {
    private static final int SIZE = 128;
    private static final int BUFFER_BYTES = 32;

    private final MemorySegment bytes = pattern(1, BUFFER_BYTES);
    private Endpoint me;
    private Endpoint owner;
    private Peer toOwner;
    private Group alone;
    private Window owned;
    private Window attached;

    @BeforeEach
    void openWindow() {
        me = box.open("me");
        owner = box.open("owner");
        toOwner = me.connect("owner", PATIENCE);
        alone = Group.of(me, List.of("me"), PATIENCE);
        owned = Window.create(owner, "w", SIZE);
        attached = Window.attach(toOwner, "w", PATIENCE);
    }

    @Test
    void everyCallOfAWindowIsRefusedAndChangesNothing() {
        Window mine = Window.create(me, "mine", SIZE);
        try (BusyThread busy = waitForALock()) {
            assertRefusesAll(busy, attached);
            assertRefusesAll(busy, mine);
        }

        assertUntouched(attached);
        assertUntouched(mine);
        assertThat(me.completions().available()).isEqualTo(owner.completions().available());
        assertThat(owned.tryLock(LockMode.EXCLUSIVE)).isNotNull();
        assertThat(mine.tryLock(LockMode.EXCLUSIVE)).isNotNull();
        Window.create(me, "w", SIZE).close();
        assertThat(attached.getAndAddLong(0, 5)).isZero();
        assertThat(owned.getLong(0)).isEqualTo(5);
    }

    @Test
    void aLockStaysHeldWhenItsUnlockIsRefused() {
        WindowLock lock = attached.lock(LockMode.EXCLUSIVE);
        try (BusyThread busy = waitForALock()) {
            busy.assertRefusesAll(WindowLock.class, lock, Set.of(), List.of());
            assertThat(owned.tryLock(LockMode.SHARED)).isNull();
        }

        lock.close();
        assertThat(owned.tryLock(LockMode.SHARED).holderDied()).isFalse();
    }

    @Test
    void everyCallOfAGroupsWindowIsRefusedAndKeepsItsEpoch() {
        GroupWindow window = GroupWindow.create(alone, SIZE);
        Window part = window.at(0);
        WindowLock all = window.lockAll();
        try (BusyThread busy = waitForALock()) {
            busy.assertRefusesAll(GroupWindow.class, window, Set.of("segment", "size"), samples());
            busy.assertRefusesAll(WindowLock.class, all, Set.of(), List.of());
            assertRefusesAll(busy, part);
            assertThat(window.segment().byteSize()).isEqualTo(window.size(0));
        }

        assertUntouched(part);
        all.close();
        assertThatThrownBy(() -> part.putLong(0, 1)).hasMessageContaining("outside an epoch");
        window.fence();
        window.close();
    }

    @Test
    void theCallsForAnyThreadGoThrough() {
        Window mine = Window.create(me, "mine", SIZE);
        try (BusyThread _ = waitForALock()) {
            assertThat(attached.name()).isEqualTo("w");
            assertThat(mine.segment().byteSize()).isEqualTo(mine.size());
            attached.close();
            mine.close();
        }

        assertThatThrownBy(attached::flush).hasMessageContaining("has been closed");
        assertThatThrownBy(mine::flush).hasMessageContaining("has been closed");
    }

    @Test
    void othersUseAWindowWhileItsOwnersThreadIsInACall() {
        Window mine = Window.create(me, "mine", SIZE);
        Peer toMe = owner.connect("me", PATIENCE);
        try (BusyThread _ = waitForALock();
                Window theirs = Window.attach(toMe, "mine", PATIENCE);
                WindowLock _ = theirs.lock(LockMode.EXCLUSIVE)) {
            theirs.putLong(0, 2);
            theirs.flush();
            assertThat(theirs.getAndAddLong(0, 3)).isEqualTo(2);
        }

        assertThat(mine.getLong(0)).isEqualTo(5);
    }

    @Test
    void aCallThatThrowsLeavesTheEndpointFreeForAnotherThread() {
        GroupWindow closed = GroupWindow.create(alone, SIZE);
        closed.close();
        assertThatThrownBy(closed::fence).hasMessageContaining("has been closed");
        assertThatThrownBy(() -> attached.getAndAddLong(SIZE, 1)).isInstanceOf(IndexOutOfBoundsException.class);

        waitForALock().close();
    }

    /** A later reader is turned away only once the busy thread is in the lock's queue. */
    private BusyThread waitForALock() {
        WindowLock held = Window.create(owner, "turnstile", 0).lock(LockMode.SHARED);
        Window wanted = Window.attach(toOwner, "turnstile", PATIENCE);
        Window late = Window.attach(box.open("late").connect("owner", PATIENCE), "turnstile", PATIENCE);
        return new BusyThread(
                () -> wanted.lock(LockMode.EXCLUSIVE).close(),
                () -> {
                    try (WindowLock lock = late.tryLock(LockMode.SHARED)) {
                        return lock == null;
                    }
                },
                held::close);
    }

    private void assertRefusesAll(BusyThread busy, Window window) {
        busy.assertRefusesAll(Window.class, window, Set.of("name", "size", "segment", "close"), samples());
    }

    private void assertUntouched(Window window) {
        MemorySegment contents = buffer(SIZE);
        window.get(0, contents);
        assertThat(contents.toArray(JAVA_LONG)).containsOnly(0);
        assertPattern(bytes, 1, BUFFER_BYTES);
    }

    private List<?> samples() {
        Object untouchable = Proxy.newProxyInstance(
                getClass().getClassLoader(), new Class<?>[] {MutableDirectBuffer.class}, (_, method, _) -> {
                    throw new AssertionError("A refused call used " + method);
                });
        return List.of(
                me,
                toOwner,
                alone,
                "w",
                BRIEFLY,
                bytes,
                untouchable,
                Shape.contiguous(BUFFER_BYTES),
                JAVA_LONG,
                Reduction.SUM,
                LockMode.EXCLUSIVE,
                new int[] {0});
    }
}
