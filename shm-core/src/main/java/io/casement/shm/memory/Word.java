package io.casement.shm.memory;

import io.casement.shm.raw.Raw;

/** One shared word that a hot path watches. Its bounds were checked when it was made. Any thread may read it. */
public final class Word {
    private final Mapping mapping;
    private final long address;

    public Word(Mapping mapping, long offset) {
        this.mapping = mapping;
        address = mapping.addressOf(offset, Long.BYTES);
    }

    public long getAcquire() {
        return Raw.getLongAcquire(mapping, address);
    }
}
