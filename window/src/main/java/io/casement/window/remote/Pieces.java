package io.casement.window.remote;

import io.casement.reduce.Arithmetic;
import io.casement.shm.memory.MappedBuffer;
import io.casement.shm.memory.Span;
import io.casement.window.Shape;
import org.jspecify.annotations.Nullable;

/**
 * Cuts one operation on many bytes into records that each make sense alone, so that its target keeps no state for it.
 */
final class Pieces {
    /** The caller's bytes, for an operation that sends any, and their order. */
    final Span source = new Span();

    final Cursor sourceCursor = new Cursor();

    private final Attachment attachment;
    private final MappedBuffer record;
    private final MappedBuffer view;
    private final Cursor windowCursor = new Cursor();

    private int kind;
    private int flags;
    private @Nullable Arithmetic arithmetic;
    private long offset;
    private long length;
    private long blockLength;
    private long stride;

    Pieces(Attachment attachment) {
        this.attachment = attachment;
        record = attachment.record;
        view = attachment.newView();
    }

    /** Begins an operation on a run of the window, or with {@link Header#STAGED} of the staging area. */
    Pieces ofRun(int operation, int operationFlags, long start, long count) {
        kind = operation;
        flags = operationFlags;
        arithmetic = null;
        offset = start;
        length = count;
        return this;
    }

    Pieces ofShape(int operation, long start, Shape shape) {
        if (!isRegular(shape)) {
            windowCursor.over(shape);
            return ofRun(operation, Header.LISTED, start, shape.length());
        }
        return ofRun(operation, Header.STRIDED, start + shape.blockOffset(0), shape.length());
    }

    Pieces with(Arithmetic combination) {
        arithmetic = combination;
        return this;
    }

    /** Sends every piece. Each is owed its bytes in {@code answer}, unless that is null. */
    void send(@Nullable Answer answer) {
        boolean carriesData = kind != Header.GET && (arithmetic == null || arithmetic.writes());
        try {
            for (long done = 0; done < length; ) {
                int count = describe(done);
                done += count;
                record.putByte(Header.FLAGS, (byte) (record.getByte(Header.FLAGS) | (done < length ? Header.LONG : 0)));
                if (arithmetic != null) {
                    Header.writeArithmetic(record, arithmetic);
                }
                if (carriesData) {
                    gather(count);
                }
                attachment.send(answer, count);
            }
        } finally {
            source.clear();
        }
    }

    /** Writes the header and the shape of the next piece, and gives the length of its data. */
    private int describe(long done) {
        int count = (int) Math.min(length - done, Header.MAX_DATA);
        if (flags == Header.LISTED) {
            return list(count);
        }
        if (flags == Header.STRIDED) {
            attachment.begin(kind, flags, offset, count, done).putInt(Header.PAYLOAD_LENGTH, Header.BLOCK_BYTES);
            record.putLong(Header.BYTES, blockLength);
            record.putLong(Header.BYTES + Long.BYTES, stride);
        } else {
            attachment.begin(kind, flags, offset + done, count, 0);
        }
        return count;
    }

    private int list(int maxCount) {
        int count = 0;
        int blocks = 0;
        for (; count < maxCount && blocks < Header.MAX_BLOCKS; blocks++) {
            int run = windowCursor.next(maxCount - count);
            record.putLong(Header.BYTES + blocks * Header.BLOCK_BYTES, windowCursor.offset);
            record.putLong(Header.BYTES + blocks * Header.BLOCK_BYTES + Long.BYTES, run);
            count += run;
        }
        attachment.begin(kind, flags, offset, count, blocks).putInt(Header.PAYLOAD_LENGTH, blocks * Header.BLOCK_BYTES);
        return count;
    }

    private void gather(int count) {
        int start = Header.lengthOf(record);
        for (int done = 0, run; done < count; done += run) {
            run = sourceCursor.next(count - done);
            view.moveTo((long) start + done, run);
            source.copyTo(sourceCursor.offset, view, run);
        }
        record.putInt(Header.PAYLOAD_LENGTH, start + count - Header.BYTES);
    }

    private boolean isRegular(Shape shape) {
        if (shape.length() == 0) {
            return false;
        }
        blockLength = shape.blockLength(0);
        stride = shape.blockCount() == 1 ? 0 : shape.blockOffset(1) - shape.blockOffset(0);
        for (long block = 1; block < shape.blockCount(); block++) {
            if (shape.blockLength(block) != blockLength
                    || shape.blockOffset(block) - shape.blockOffset(block - 1) != stride) {
                return false;
            }
        }
        return true;
    }
}
