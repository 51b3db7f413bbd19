package io.casement.shm.raw;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;

import java.lang.foreign.MemorySegment;
import java.lang.invoke.VarHandle;
import java.lang.ref.Reference;

/**
 * Loads and stores by absolute address, through one constant segment whose checks the JIT eliminates. The caller must
 * have checked the address. {@code owner} is any object that keeps the mapping reachable during the access, which costs
 * nothing at run time.
 *
 * <p>The JIT inlines 15 levels of calls, and a segment's own checks take five of them. So keep a hot access within ten
 * frames of the user's loop. Any deeper, each access makes a real call.
 */
@SuppressWarnings({"restricted", "ReachabilityFenceUsage"}) // An access that throws has touched no memory.
public final class Raw {
    public static final MemorySegment ALL = MemorySegment.NULL.reinterpret(Long.MAX_VALUE);
    public static final VarHandle INT = JAVA_INT.varHandle().withInvokeExactBehavior();
    public static final VarHandle LONG = JAVA_LONG.varHandle().withInvokeExactBehavior();

    // User addresses have at most 56 bits. The mask proves that to the JIT, which then drops the bounds check.
    private static final long ADDRESS_BITS = (1L << 56) - 1;
    private static final long ALIGNED_ADDRESS_BITS = ADDRESS_BITS & -Long.BYTES;

    private Raw() {}

    /** Returns the address unchanged, but masked so that the JIT needs no bounds check. */
    public static long bounded(long address) {
        return address & ADDRESS_BITS;
    }

    public static long getLong(Object owner, long address) {
        long value = ALL.get(JAVA_LONG_UNALIGNED, bounded(address));
        Reference.reachabilityFence(owner);
        return value;
    }

    public static void putLong(Object owner, long address, long value) {
        ALL.set(JAVA_LONG_UNALIGNED, bounded(address), value);
        Reference.reachabilityFence(owner);
    }

    /**
     * Loads at an offset from an aligned address, so that nearby accesses share one mask. {@code offset} must be small,
     * and provably so to the JIT.
     */
    public static long getLong(Object owner, long address, int offset) {
        long value = ALL.get(JAVA_LONG_UNALIGNED, (address & ALIGNED_ADDRESS_BITS) + offset);
        Reference.reachabilityFence(owner);
        return value;
    }

    public static void putLong(Object owner, long address, int offset, long value) {
        ALL.set(JAVA_LONG_UNALIGNED, (address & ALIGNED_ADDRESS_BITS) + offset, value);
        Reference.reachabilityFence(owner);
    }

    public static long getLongAcquire(Object owner, long address) {
        long value = (long) LONG.getAcquire(ALL, address & ALIGNED_ADDRESS_BITS);
        Reference.reachabilityFence(owner);
        return value;
    }

    public static long getLongVolatile(Object owner, long address) {
        long value = (long) LONG.getVolatile(ALL, address & ALIGNED_ADDRESS_BITS);
        Reference.reachabilityFence(owner);
        return value;
    }

    public static long getAndAddLong(Object owner, long address, long delta) {
        long previous = (long) LONG.getAndAdd(ALL, address & ALIGNED_ADDRESS_BITS, delta);
        Reference.reachabilityFence(owner);
        return previous;
    }

    public static long getAndSetLong(Object owner, long address, long value) {
        long previous = (long) LONG.getAndSet(ALL, address & ALIGNED_ADDRESS_BITS, value);
        Reference.reachabilityFence(owner);
        return previous;
    }

    public static boolean compareAndSetLong(Object owner, long address, long expected, long value) {
        boolean isSet = (boolean) LONG.compareAndSet(ALL, address & ALIGNED_ADDRESS_BITS, expected, value);
        Reference.reachabilityFence(owner);
        return isSet;
    }

    public static void putLongRelease(Object owner, long address, long value) {
        LONG.setRelease(ALL, address & ALIGNED_ADDRESS_BITS, value);
        Reference.reachabilityFence(owner);
    }
}
