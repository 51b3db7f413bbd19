package io.casement.shm.os;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import java.lang.ref.Reference;

/** Sleeps on, and wakes, a 32-bit word that processes share. Allocates nothing. */
public final class Futex {
    private static final long WAIT = 0;
    private static final long WAKE = 1;
    private static final long NANOS_PER_SECOND = 1_000_000_000;
    private static final MethodHandle SYSCALL = Libc.bindWords("syscall");

    private final long address;
    private final MemorySegment timeout = Arena.ofAuto().allocate(JAVA_LONG, 2);

    /** The kernel checks the address, so one that is no longer mapped does no harm. */
    public Futex(long address) {
        this.address = address;
    }

    /** Returns on a wake-up, a signal or the timeout, or at once if the word differs. One thread at a time. */
    public void sleepWhile(int expected, long timeoutNanos) {
        timeout.setAtIndex(JAVA_LONG, 0, timeoutNanos / NANOS_PER_SECOND);
        timeout.setAtIndex(JAVA_LONG, 1, timeoutNanos % NANOS_PER_SECOND);
        try {
            futex(WAIT, expected, timeout.address());
        } finally {
            Reference.reachabilityFence(timeout);
        }
    }

    public void wakeAll() {
        futex(WAKE, Integer.MAX_VALUE, 0);
    }

    private long futex(long operation, long value, long timeoutAddress) {
        try {
            return (long) SYSCALL.invokeExact(Platform.SYS_FUTEX, address, operation, value, timeoutAddress);
        } catch (Throwable thrown) {
            throw Libc.unchecked(thrown);
        }
    }
}
