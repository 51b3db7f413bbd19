package io.casement.shm.ring;

import org.agrona.BitUtil;
import org.agrona.concurrent.ringbuffer.RingBufferDescriptor;

/**
 * The header ring: Agrona's one-to-one ring format, with every record padded to whole cache lines.
 *
 * <pre>
 * record   offset  bytes  field                                       ordering
 *          0       4      record length, a multiple of 64             one release store with the next field
 *          4       4      type &lt;&lt; 6 | padding bytes; -1: skip to 0
 *          8       8      a word for the layer above                  plain, before that store
 *          16      n      payload                                     plain, before that store
 *
 * trailer  offset  bytes  field                                       writer  ordering
 *          384     8      the reader's position                       reader  release
 *          512     8      non-zero while the writer waits for room    writer  release; a hint
 * </pre>
 *
 * The first word of the line after the last published record is always zero, which is what stops the reader.
 */
public final class HeaderRingLayout {
    public static final int MIN_CAPACITY = 1024;
    public static final int MAX_CAPACITY = 1 << 30;
    public static final int MAX_TYPE = (1 << 25) - 1;

    static final int LINE = 64;
    static final int WORD_OFFSET = 8;
    static final int PAYLOAD_OFFSET = 16;
    static final int TYPE_SHIFT = 6;
    static final int SKIP = -1;
    static final int HEAD_OFFSET = RingBufferDescriptor.HEAD_POSITION_OFFSET;
    static final int WANTS_ROOM_OFFSET = RingBufferDescriptor.CORRELATION_COUNTER_OFFSET;

    private HeaderRingLayout() {}

    public static boolean isValidCapacity(long capacity) {
        return capacity >= MIN_CAPACITY && capacity <= MAX_CAPACITY && BitUtil.isPowerOfTwo(capacity);
    }

    public static int bytes(int capacity) {
        return capacity + RingBufferDescriptor.TRAILER_LENGTH;
    }

    /** An eighth of the ring, and the rest of the header's line, which leaves the layer above room for a trailer. */
    public static int maxPayload(int capacity) {
        return capacity / 8 + LINE - PAYLOAD_OFFSET;
    }

    public static int recordLength(int payloadLength) {
        return (PAYLOAD_OFFSET + payloadLength + LINE - 1) & -LINE;
    }

    static long header(int recordLength, int typeField) {
        return (long) typeField << Integer.SIZE | recordLength;
    }
}
