package io.casement.shm.ring;

import io.casement.shm.memory.MappedBuffer;

/** A view of the record that a reader is at. One object serves for every record. */
public final class Frame {
    private final MappedBuffer payload;
    int type;
    long word;

    Frame(MappedBuffer payload) {
        this.payload = payload;
    }

    public int type() {
        return type;
    }

    public long word() {
        return word;
    }

    public MappedBuffer payload() {
        return payload;
    }
}
