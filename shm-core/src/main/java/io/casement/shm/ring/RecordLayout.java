package io.casement.shm.ring;

/**
 * The records of header rings and of topics' logs: Agrona's ring buffer format, padded to whole cache lines.
 *
 * <pre>
 * offset  bytes  field                                              ordering
 * 0       4      record length, a multiple of 64                    one release store with the next field
 * 4       4      type &lt;&lt; 6 | unused bytes at the end; -1: padding
 * 8       8      a word for the layer above                         plain, before that store
 * 16      n      payload                                            plain, before that store
 * </pre>
 *
 * The first two fields are the <i>header</i>. The header after the last published record is always zero, which is what
 * stops a reader. A padding record sends the reader on by its length, and nothing of it but its header is touched.
 *
 * <p>Each ring also has a <i>status word</i>, in which its readers tell the writer whether to go on and whether to wake
 * them. A mapping that has been closed reads as zeros, and so as a status that is not {@link #OPEN}.
 */
public final class RecordLayout {
    public static final int LINE = 64;
    public static final int MAX_TYPE = (1 << 25) - 1;

    /** Status: a reader may have stopped polling, so it must be woken for each record. */
    public static final long QUIET = 2;

    /** Status: records may still be written. */
    public static final long OPEN = 4;

    static final int WORD_OFFSET = 8;
    static final int PAYLOAD_OFFSET = 16;
    static final int TYPE_SHIFT = 6;
    static final int PADDING = -1;

    /** The sign bit of a length, and the bits of one that is not whole lines. */
    private static final int IRREGULAR_BITS = Integer.MIN_VALUE | LINE - 1;

    private RecordLayout() {}

    public static int recordLength(int payloadLength) {
        return (PAYLOAD_OFFSET + payloadLength + LINE - 1) & -LINE;
    }

    /** Above {@link #MAX_TYPE} for padding. */
    public static int type(long header) {
        return (int) (header >>> (Integer.SIZE + TYPE_SHIFT));
    }

    public static int payloadLength(long header) {
        return length(header) - PAYLOAD_OFFSET - ((int) (header >>> Integer.SIZE) & LINE - 1);
    }

    /** The bytes from this header to the next. */
    public static int length(long header) {
        return (int) header;
    }

    public static boolean isPadding(long header) {
        return header >> Integer.SIZE == PADDING && length(header) > 0 && length(header) % LINE == 0;
    }

    /** False for a length that no writer would have stored. */
    static boolean hasValidLength(long header) {
        return (length(header) & IRREGULAR_BITS) == 0 && payloadLength(header) >= 0;
    }

    static long header(int type, int payloadLength) {
        int length = recordLength(payloadLength);
        return (long) type << (Integer.SIZE + TYPE_SHIFT)
                | (long) (length - PAYLOAD_OFFSET - payloadLength) << Integer.SIZE
                | length;
    }

    static long paddingHeader(int length) {
        return (long) PADDING << Integer.SIZE | length;
    }
}
