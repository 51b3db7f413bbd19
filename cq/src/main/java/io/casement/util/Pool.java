package io.casement.util;

import java.util.ArrayDeque;
import java.util.function.Supplier;

/** Reuses objects, for one thread at a time. */
public final class Pool<T> {
    /** For objects that users hold: one that they use too late throws, where a quick reuse would make it another's. */
    public static final int QUARANTINE = 256;

    private final Supplier<T> factory;
    private final int quarantine;
    private final ArrayDeque<T> free = new ArrayDeque<>();

    public Pool(Supplier<T> factory) {
        this(factory, 0);
    }

    /** An object is not reused until {@code quarantine} others have been given back after it. */
    public Pool(Supplier<T> factory, int quarantine) {
        this.factory = factory;
        this.quarantine = quarantine;
    }

    public T take() {
        if (free.size() <= quarantine) {
            return factory.get();
        }
        return quarantine == 0 ? free.removeLast() : free.removeFirst();
    }

    public void give(T object) {
        free.addLast(object);
    }
}
