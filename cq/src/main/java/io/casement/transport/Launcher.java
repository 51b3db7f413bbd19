package io.casement.transport;

import java.time.Duration;

/** The program that started the ranks of a job, as a store through which they introduce themselves. For one thread. */
public interface Launcher extends AutoCloseable {
    int rank();

    int size();

    /** Stores a value under this rank's key, for the others to {@link #get} after the next {@link #fence}. */
    void put(String key, byte[] value);

    /** Waits for every rank to call it. */
    void fence(Duration timeout);

    byte[] get(int rank, String key);

    /** Tells the launcher that this rank has done with it, and so may exit as it likes. */
    @Override
    void close();
}
