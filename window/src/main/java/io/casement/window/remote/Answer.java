package io.casement.window.remote;

import io.casement.engine.WindowRequest;
import io.casement.shm.memory.MappedBuffer;
import io.casement.shm.memory.Span;
import org.jspecify.annotations.Nullable;

/** What one operation is owed by its target: a value, or bytes that come in pieces. Reused. */
final class Answer {
    final Span into = new Span();
    final Cursor cursor = new Cursor();

    int piecesOwed;
    int status;
    long value;
    String text = "";

    /** Why the caller's memory could not be filled. */
    @Nullable
    RuntimeException failure;

    /** Null unless the operation was started as a request. */
    @Nullable
    WindowRequest request;

    /** Whether nobody will look at this, so that it goes back to its pool with its last piece. */
    boolean isUnattended;

    private boolean fills;

    Answer begin() {
        status = Header.OK;
        failure = null;
        request = null;
        isUnattended = false;
        fills = false;
        return this;
    }

    /** Has the pieces copied to {@link #into}, at the places that {@link #cursor} gives. */
    Answer filling() {
        fills = true;
        return this;
    }

    /** Lets go of the caller's memory. Any piece that is still to come is dropped. */
    void stopFilling() {
        fills = false;
        into.clear();
    }

    void take(MappedBuffer record, MappedBuffer view, int payloadAt) {
        piecesOwed--;
        int length = record.getInt(Header.PAYLOAD_LENGTH);
        if (record.getByte(Header.FLAGS) != Header.OK) {
            status = record.getByte(Header.FLAGS);
            text = Header.textOf(record, 0);
            stopFilling();
        } else if (length == 0) {
            value = record.getLong(Header.OPERAND);
        }
        try {
            for (int done = 0, piece; fills && done < length; done += piece) {
                piece = cursor.next(length - done);
                view.moveTo(payloadAt + done, piece);
                into.copyFrom(view, cursor.offset, piece);
            }
        } catch (RuntimeException unusableBuffer) {
            failure = unusableBuffer;
            stopFilling();
        }
    }
}
