package io.casement.shm.memory;

import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;

import io.casement.shm.raw.Raw;
import java.lang.foreign.MemorySegment;
import java.lang.ref.Reference;

/**
 * Copies between a checked segment and an address. Up to 32 bytes of native memory go as words, which may overlap,
 * because that is quicker than a general copy. All are loaded before any is stored, so the two ranges may overlap too.
 *
 * <p>It uses {@link Raw#ALL} directly, because it is already as deep in a send or a receive as {@link Raw} allows.
 */
@SuppressWarnings("ReachabilityFenceUsage") // A copy that throws has touched no memory.
final class Copies {
    /** Testing for the exact class keeps the JIT from using the JDK's type profiles, which every segment shares. */
    private static final Class<?> NATIVE_SEGMENT = MemorySegment.NULL.getClass();

    private Copies() {}

    static void toAddress(MemorySegment from, long offset, Object owner, long address, long size) {
        if (from.getClass() != NATIVE_SEGMENT || !isSmall(size)) {
            copy(from, offset, Raw.ALL, address, size);
        } else if (size == Long.BYTES) {
            Raw.ALL.set(JAVA_LONG_UNALIGNED, Raw.bounded(address), from.get(JAVA_LONG_UNALIGNED, offset));
        } else {
            long start = Raw.bounded(address);
            long inset = inset(size);
            long end = small(size - Long.BYTES);
            long first = from.get(JAVA_LONG_UNALIGNED, offset);
            long second = from.get(JAVA_LONG_UNALIGNED, offset + inset);
            long third = from.get(JAVA_LONG_UNALIGNED, offset + end - inset);
            long last = from.get(JAVA_LONG_UNALIGNED, offset + end);
            Raw.ALL.set(JAVA_LONG_UNALIGNED, start, first);
            Raw.ALL.set(JAVA_LONG_UNALIGNED, start + inset, second);
            Raw.ALL.set(JAVA_LONG_UNALIGNED, start + small(end - inset), third);
            Raw.ALL.set(JAVA_LONG_UNALIGNED, start + end, last);
        }
        Reference.reachabilityFence(owner);
    }

    static void fromAddress(Object owner, long address, MemorySegment into, long offset, long size) {
        if (into.getClass() != NATIVE_SEGMENT || !isSmall(size)) {
            copy(Raw.ALL, address, into, offset, size);
        } else if (size == Long.BYTES) {
            into.set(JAVA_LONG_UNALIGNED, offset, Raw.ALL.get(JAVA_LONG_UNALIGNED, Raw.bounded(address)));
        } else {
            long start = Raw.bounded(address);
            long inset = inset(size);
            long end = small(size - Long.BYTES);
            long first = Raw.ALL.get(JAVA_LONG_UNALIGNED, start);
            long second = Raw.ALL.get(JAVA_LONG_UNALIGNED, start + inset);
            long third = Raw.ALL.get(JAVA_LONG_UNALIGNED, start + small(end - inset));
            long last = Raw.ALL.get(JAVA_LONG_UNALIGNED, start + end);
            into.set(JAVA_LONG_UNALIGNED, offset, first);
            into.set(JAVA_LONG_UNALIGNED, offset + inset, second);
            into.set(JAVA_LONG_UNALIGNED, offset + end - inset, third);
            into.set(JAVA_LONG_UNALIGNED, offset + end, last);
        }
        Reference.reachabilityFence(owner);
    }

    /** The JDK forces its long copy inline. Here it is compiled once, and leaves the callers small enough to inline. */
    private static void copy(MemorySegment from, long fromOffset, MemorySegment to, long toOffset, long size) {
        MemorySegment.copy(from, fromOffset, to, toOffset, size);
    }

    private static boolean isSmall(long size) {
        return size >= Long.BYTES && size <= 4 * Long.BYTES;
    }

    /** The mask changes no offset in a small copy, but shows the JIT that it needs no bounds check. */
    private static long small(long offset) {
        return offset & 31;
    }

    private static long inset(long size) {
        return size > 2 * Long.BYTES ? Long.BYTES : 0;
    }
}
