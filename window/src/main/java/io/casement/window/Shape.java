package io.casement.window;

import java.util.Objects;
import java.util.stream.LongStream;

/**
 * Which bytes take part in an operation: a list of blocks, taken in order. All offsets, lengths and strides are bytes,
 * and none is negative. Immutable and safe for any thread, so make one once and keep it.
 */
public final class Shape {
    private final long first;
    private final long count;
    private final long blockLength;
    private final long stride;
    // Empty unless the shape is indexed.
    private final long[] offsets;
    private final long[] lengths;
    private final long length;
    private final long end;

    private Shape(long first, long count, long blockLength, long stride, long[] offsets, long[] lengths) {
        this.first = first;
        this.count = count;
        this.blockLength = blockLength;
        this.stride = stride;
        this.offsets = offsets;
        this.lengths = lengths;
        if (LongStream.concat(
                        LongStream.of(first, count, blockLength, stride),
                        LongStream.concat(LongStream.of(offsets), LongStream.of(lengths)))
                .anyMatch(value -> value < 0)) {
            throw new IllegalArgumentException("A shape's offsets, counts, lengths and strides must not be negative");
        }
        try {
            long total = Math.multiplyExact(count, blockLength);
            long furthest = count == 0 ? 0 : Math.addExact(Math.multiplyExact(count - 1, stride), blockLength);
            for (int i = 0; i < offsets.length; i++) {
                total = Math.addExact(total, lengths[i]);
                furthest = Math.max(furthest, Math.addExact(offsets[i], lengths[i]));
            }
            length = total;
            end = Math.addExact(first, furthest);
        } catch (ArithmeticException overflow) {
            throw new IllegalArgumentException("This shape is too large for a long to measure", overflow);
        }
    }

    /** One block, from offset 0. */
    public static Shape contiguous(long length) {
        return strided(1, length, 0);
    }

    /** Equal blocks from offset 0, each {@code stride} after the start of the last: a column of a matrix, say. */
    public static Shape strided(long count, long blockLength, long stride) {
        return new Shape(0, count, blockLength, stride, new long[0], new long[0]);
    }

    /** A block at each offset, of the matching length. The arrays are copied. */
    public static Shape indexed(long[] offsets, long[] lengths) {
        if (offsets.length != lengths.length) {
            throw new IllegalArgumentException(
                    "A shape needs a length for each offset, and has " + lengths.length + " for " + offsets.length);
        }
        return new Shape(0, offsets.length, 0, 0, offsets.clone(), lengths.clone());
    }

    /** The same blocks, counted from this offset in place of 0. */
    public Shape withOffset(long offset) {
        return new Shape(offset, count, blockLength, stride, offsets, lengths);
    }

    /** The bytes in all the blocks together. */
    public long length() {
        return length;
    }

    /** The offset past the furthest block. */
    public long end() {
        return end;
    }

    /** How many blocks there are. */
    public long blockCount() {
        return count;
    }

    /** Where a block starts. Blocks are numbered from 0. */
    public long blockOffset(long block) {
        Objects.checkIndex(block, count);
        return first + (offsets.length == 0 ? block * stride : offsets[(int) block]);
    }

    /** The bytes in a block. */
    public long blockLength(long block) {
        Objects.checkIndex(block, count);
        return lengths.length == 0 ? blockLength : lengths[(int) block];
    }

    @Override
    public String toString() {
        return length + " bytes in " + count + " blocks, ending at " + end;
    }
}
