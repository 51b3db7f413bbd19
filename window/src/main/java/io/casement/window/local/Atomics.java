package io.casement.window.local;

import io.casement.reduce.Arithmetic;
import io.casement.reduce.Kernel;
import io.casement.shm.memory.Mapping;
import io.casement.shm.memory.Word;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/**
 * A window's atomic operations, on offsets that the caller has checked. Elements travel as sign-extended bits.
 *
 * <p>Fields are read before entering the gate, here and there. After its fence the JIT would load them again, and each
 * atomic instruction would wait for that.
 */
final class Atomics {
    /** Up to this many elements are quicker as CPU atomics than behind the gate. */
    private static final int MAX_SINGLES = 4;
    /** The most that one hold of the gate covers, and so about the longest that a single atomic waits. */
    private static final long CHUNK_BYTES = 64 * 1024;

    private final Mapping memory;
    private final Gate gate;
    private final long size;
    private @Nullable MemorySegment data;
    private long bytesDone;

    Atomics(Mapping memory, long size, Gate gate) {
        this.memory = memory;
        this.size = size;
        this.gate = gate;
    }

    long getAndAddLong(long offset, long delta) {
        return add(offset, delta, 0);
    }

    /** The last step of an operation that has already written some bytes. */
    void incrementAfter(long offset, long bytesWritten) {
        add(offset, 1, bytesWritten);
    }

    long compareAndExchange(long offset, int bytes, long expected, long value) {
        Mapping memory = this.memory;
        Word flag = gate.enterSingle(0);
        long witness = exchange(memory, WindowLayout.DATA + offset, bytes, expected, value);
        Gate.leaveSingle(flag);
        return witness;
    }

    long getAndAccumulate(long offset, Arithmetic arithmetic, long operand) {
        Word flag = gate.enterSingle(0);
        long previous = update(WindowLayout.DATA + offset, arithmetic, operand);
        Gate.leaveSingle(flag);
        return previous;
    }

    /** Starts an operation that is made of one or more calls of {@link #accumulate}. */
    void beginAccumulate() {
        bytesDone = 0;
    }

    /** Accumulates a run of elements. Unless {@code into} is null, their old values go there, at the same place. */
    void accumulate(
            long offset, Kernel kernel, MemorySegment source, @Nullable MemorySegment into, long at, long length) {
        Arithmetic arithmetic = kernel.arithmetic();
        // A loop would overwrite its operands with the old values, where they are the same memory.
        boolean singly =
                length <= (long) MAX_SINGLES * arithmetic.size() || (arithmetic.writes() && source.equals(into));
        long step = singly ? MAX_SINGLES * (long) arithmetic.size() : CHUNK_BYTES;
        for (long done = 0; done < length; done += step) {
            long piece = Math.min(step, length - done);
            if (singly) {
                accumulateSingly(offset + done, arithmetic, source, into, at + done, piece);
            } else {
                accumulateInBulk(offset + done, kernel, source, into, at + done, piece);
            }
            bytesDone += piece;
        }
    }

    private void accumulateSingly(
            long offset,
            Arithmetic arithmetic,
            MemorySegment source,
            @Nullable MemorySegment into,
            long at,
            long length) {
        Word flag = gate.enterSingle(bytesDone);
        try {
            for (long i = 0; i < length; i += arithmetic.size()) {
                long previous = update(WindowLayout.DATA + offset + i, arithmetic, arithmetic.load(source, at + i));
                if (into != null) {
                    arithmetic.store(into, at + i, previous);
                }
            }
        } finally {
            Gate.leaveSingle(flag);
        }
    }

    private void accumulateInBulk(
            long offset, Kernel kernel, MemorySegment source, @Nullable MemorySegment into, long at, long length) {
        MemorySegment target = data();
        gate.enterBulk(bytesDone);
        try {
            if (into != null) {
                MemorySegment.copy(target, offset, into, at, length);
            }
            kernel.apply(source, at, target, offset, length);
        } finally {
            gate.leaveBulk();
        }
    }

    private long add(long offset, long delta, long done) {
        Mapping memory = this.memory;
        Word flag = gate.enterSingle(done);
        long previous = memory.getAndAddLong(WindowLayout.DATA + offset, delta);
        Gate.leaveSingle(flag);
        return previous;
    }

    private long update(long at, Arithmetic arithmetic, long operand) {
        int bytes = arithmetic.size();
        long seen = load(at, bytes);
        if (!arithmetic.writes()) {
            return seen;
        }
        for (long witness; (witness = exchange(memory, at, bytes, seen, arithmetic.combine(seen, operand))) != seen; ) {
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

    private static long exchange(Mapping memory, long at, int bytes, long expected, long value) {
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
