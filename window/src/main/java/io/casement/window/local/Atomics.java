package io.casement.window.local;

import io.casement.reduce.Arithmetic;
import io.casement.reduce.Kernel;
import io.casement.shm.memory.Mapping;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/** A window's atomic operations, on offsets that the caller has checked. Elements travel as sign-extended bits. */
final class Atomics {
    /** Up to this many elements are quicker as CPU atomics than behind the gate. */
    private static final int MAX_SINGLES = 4;
    /** The most that one hold of the gate covers, and so about the longest that a single atomic waits. */
    private static final long CHUNK_BYTES = 64 * 1024;

    private final Mapping memory;
    private final Gate gate;
    private final long size;
    private @Nullable MemorySegment data;

    Atomics(Mapping memory, long size, Gate gate) {
        this.memory = memory;
        this.size = size;
        this.gate = gate;
    }

    long getAndAddLong(long offset, long delta) {
        gate.enterSingle();
        long previous = memory.getAndAddLong(WindowLayout.DATA + offset, delta);
        gate.leaveSingle();
        return previous;
    }

    long compareAndExchange(long offset, int bytes, long expected, long value) {
        gate.enterSingle();
        long witness = exchange(WindowLayout.DATA + offset, bytes, expected, value);
        gate.leaveSingle();
        return witness;
    }

    long getAndAccumulate(long offset, Arithmetic arithmetic, long operand) {
        gate.enterSingle();
        long previous = update(WindowLayout.DATA + offset, arithmetic, operand);
        gate.leaveSingle();
        return previous;
    }

    /** Accumulates a run of elements, first copying their old values to {@code into} unless that is null. */
    void accumulate(
            long offset,
            Kernel kernel,
            MemorySegment source,
            long sourceOffset,
            @Nullable MemorySegment into,
            long intoOffset,
            long length) {
        Arithmetic arithmetic = kernel.arithmetic();
        if (length <= (long) MAX_SINGLES * arithmetic.size()) {
            gate.enterSingle();
            try {
                for (long i = 0; i < length; i += arithmetic.size()) {
                    long operand = arithmetic.load(source, sourceOffset + i);
                    long previous = update(WindowLayout.DATA + offset + i, arithmetic, operand);
                    if (into != null) {
                        arithmetic.store(into, intoOffset + i, previous);
                    }
                }
            } finally {
                gate.leaveSingle();
            }
            return;
        }
        MemorySegment target = data();
        for (long done = 0; done < length; done += CHUNK_BYTES) {
            long chunk = Math.min(CHUNK_BYTES, length - done);
            gate.enterBulk(done);
            try {
                if (into != null) {
                    MemorySegment.copy(target, offset + done, into, intoOffset + done, chunk);
                }
                kernel.apply(source, sourceOffset + done, target, offset + done, chunk);
            } finally {
                gate.leaveBulk();
            }
        }
    }

    private long update(long at, Arithmetic arithmetic, long operand) {
        int bytes = arithmetic.size();
        long seen = load(at, bytes);
        for (long witness; (witness = exchange(at, bytes, seen, arithmetic.combine(seen, operand))) != seen; ) {
            seen = witness;
        }
        return seen;
    }

    private MemorySegment data() {
        if (data == null) {
            data = memory.segment(WindowLayout.DATA, size, true);
        }
        return data;
    }

    private long load(long at, int bytes) {
        return bytes == Long.BYTES ? memory.getLongVolatile(at) : extract(memory.getIntVolatile(at & -4), at, bytes);
    }

    private long exchange(long at, int bytes, long expected, long value) {
        if (bytes == Long.BYTES) {
            return memory.compareAndExchangeLong(at, expected, value);
        }
        // Java has no atomics narrower than an int, so a byte or a short changes as part of the int around it.
        long word = at & -Integer.BYTES;
        int shift = (int) (at - word) * Byte.SIZE;
        int mask = (-1 >>> (Integer.SIZE - bytes * Byte.SIZE)) << shift;
        int seen = memory.getIntVolatile(word);
        while (extract(seen, at, bytes) == expected) {
            int witness = memory.compareAndExchangeInt(word, seen, (seen & ~mask) | (((int) value << shift) & mask));
            if (witness == seen) {
                break;
            }
            seen = witness;
        }
        return extract(seen, at, bytes);
    }

    private static long extract(int word, long at, int bytes) {
        int unused = Integer.SIZE - bytes * Byte.SIZE;
        int topAligned = word << (unused - (int) (at & (Integer.BYTES - 1)) * Byte.SIZE);
        return topAligned >> unused;
    }
}
