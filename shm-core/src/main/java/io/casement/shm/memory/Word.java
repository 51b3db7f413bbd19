package io.casement.shm.memory;

import io.casement.shm.raw.Raw;

/** One shared word of a hot path. Its bounds were checked when it was made. Any thread may use it. */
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

    public long getVolatile() {
        return Raw.getLongVolatile(mapping, address);
    }

    public void setRelease(long value) {
        Raw.putLongRelease(mapping, address, value);
    }

    public long getAndAdd(long delta) {
        return Raw.getAndAddLong(mapping, address, delta);
    }

    public long getAndSet(long value) {
        return Raw.getAndSetLong(mapping, address, value);
    }
}
