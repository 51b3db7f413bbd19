package io.casement.shm.ring;

import static io.casement.shm.ring.HeaderRingLayout.LINE;

import io.casement.shm.memory.CorruptFileException;
import io.casement.shm.memory.MappedBuffer;
import io.casement.shm.memory.Mapping;
import io.casement.shm.raw.Raw;
import org.jspecify.annotations.Nullable;

/** Reads a header ring, for one thread at a time. Each field is read once and checked, since a peer wrote it. */
public final class HeaderRingReader {
    private final Mapping memory;
    private final long base;
    private final int capacity;
    private final Runnable onRoomWanted;
    private final Frame frame;

    private long head;
    private long published;
    private int recordLength;

    /** {@code onRoomWanted} runs when this reader has made room for a writer that was refused. */
    public HeaderRingReader(Mapping memory, long offset, int capacity, Runnable onRoomWanted) {
        this.memory = memory;
        base = memory.addressOf(offset, HeaderRingLayout.bytes(capacity));
        this.capacity = capacity;
        this.onRoomWanted = onRoomWanted;
        frame = new Frame(new MappedBuffer(memory));
        head = Raw.getLongAcquire(this, base + capacity + HeaderRingLayout.HEAD_OFFSET) & -LINE;
        published = head;
    }

    /** Whether anything has been published that {@link #peek} has not passed. */
    public boolean hasRecord() {
        boolean found = Raw.getLongAcquire(this, base + index()) != 0;
        if (!found && published != head) {
            publishPosition();
        }
        return found;
    }

    /** The next record, which stays in the ring until {@link #consume}, or null if there is none. */
    public @Nullable Frame peek() {
        int index = index();
        long record = base + index;
        // Acquire: pairs with the store in HeaderRingWriter.publish.
        long header = Raw.getLongAcquire(this, record);
        if (header == 0) {
            if (published != head) {
                publishPosition();
            }
            return null;
        }
        int length = (int) header;
        int typeField = (int) (header >> Integer.SIZE);
        int payloadLength = length - HeaderRingLayout.PAYLOAD_OFFSET - (typeField & (LINE - 1));
        if ((typeField | payloadLength | length | capacity - index - length) < 0 || (length & (LINE - 1)) != 0) {
            return skipToStart(index, length, typeField);
        }
        recordLength = length;
        Frame found = frame;
        found.type = typeField >>> HeaderRingLayout.TYPE_SHIFT;
        found.word = Raw.getLong(this, record, HeaderRingLayout.WORD_OFFSET);
        found.payload().moveToAddress(record + HeaderRingLayout.PAYLOAD_OFFSET, payloadLength);
        return found;
    }

    /** The bytes that the record from {@link #peek} takes in the ring. */
    public int recordLength() {
        return recordLength;
    }

    /** The bytes of every record so far. */
    public long position() {
        return head;
    }

    /** Passes the record that {@link #peek} gave. */
    public void consume() {
        frame.payload().resize(0);
        head += recordLength;
        if (head - published >= capacity >>> 3) {
            publishPosition();
        }
    }

    private @Nullable Frame skipToStart(int index, int length, int typeField) {
        if (typeField != HeaderRingLayout.SKIP || index == 0 || length != capacity - index) {
            throw new CorruptFileException(
                    memory, "the record at position " + head + " has length " + length + " and type " + typeField);
        }
        head += length;
        return peek();
    }

    private void publishPosition() {
        published = head;
        // Release: pairs with the load in HeaderRingWriter.head.
        Raw.putLongRelease(this, base + capacity + HeaderRingLayout.HEAD_OFFSET, head);
        if (Raw.getLongAcquire(this, base + capacity + HeaderRingLayout.WANTS_ROOM_OFFSET) != 0) {
            onRoomWanted.run();
        }
    }

    private int index() {
        return (int) head & (capacity - 1);
    }
}
