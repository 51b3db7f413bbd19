package io.casement.fabric.link;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.SelectionKey;

/**
 * An ordered stream of bytes each way, made from a socket whose far end has proved the secret. One thread at a time
 * reads and one writes, and the rest is for the service thread. No call waits.
 */
public interface Pipe extends AutoCloseable {
    /** Makes one endpoint's pipes, on its service thread. */
    interface Factory extends AutoCloseable {
        /** {@code key} is the socket's, in the service thread's selector. */
        Pipe open(SelectionKey key) throws IOException;

        @Override
        default void close() {}
    }

    /** What the far end must {@link #join}. */
    byte[] address();

    void join(byte[] peerAddress) throws IOException;

    /** Gives the number of bytes read, or -1 once the far end has gone and everything from it has been read. */
    int read(ByteBuffer into) throws IOException;

    /** Writes as much as there is room for. */
    void write(ByteBuffer from) throws IOException;

    /** The selector has found the socket ready. */
    void onSelected();

    /** Asks to be selected for input and for room, or not to be. False if the pipe has to be polled for them. */
    boolean watch(boolean input, boolean room, long idleNanos);

    /** From any thread: whether what has been written goes on its way only if someone calls {@link #read}. */
    boolean needsPolling();

    /** From any thread: whether the far end has gone, although {@link #read} may not say so yet. */
    boolean isHungUp();

    @Override
    void close();
}
