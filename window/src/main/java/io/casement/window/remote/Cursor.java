package io.casement.window.remote;

import static java.util.Objects.requireNonNull;

import io.casement.window.Shape;
import org.jspecify.annotations.Nullable;

/** Walks a run of bytes or a shape, a piece at a time. Reused. */
final class Cursor {
    /** Where the piece that {@link #next} gave starts. */
    long offset;

    private @Nullable Shape shape;
    private long nextBlock;
    private long position;
    private long leftInBlock;

    Cursor over(long start, long length) {
        shape = null;
        position = start;
        leftInBlock = length;
        return this;
    }

    Cursor over(Shape blocks) {
        shape = blocks;
        nextBlock = 0;
        leftInBlock = 0;
        return this;
    }

    /** Moves to the next contiguous piece, and gives its length. There must be bytes left. */
    int next(int maxLength) {
        for (; leftInBlock == 0; nextBlock++) {
            position = requireNonNull(shape).blockOffset(nextBlock);
            leftInBlock = shape.blockLength(nextBlock);
        }
        int length = (int) Math.min(leftInBlock, maxLength);
        offset = position;
        position += length;
        leftInBlock -= length;
        return length;
    }
}
