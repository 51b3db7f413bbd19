package io.casement.fabric.ofi;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.SelectionKey;
import java.nio.channels.SocketChannel;
import org.agrona.CloseHelper;

/**
 * The socket beside a pipe. It tells of the peer's death, which libfabric does not, and lets a pipe that is idle go
 * unpolled on any provider, whether or not that can wait. It carries words of 8 bytes:
 *
 * <pre>
 * n &gt;= 0   I have had n datagrams, and will not look for more until you say
 * n &lt; 0    look until you have had -n
 * </pre>
 */
final class WakeLine {
    private final SelectionKey key;
    private final SocketChannel socket;
    private final ByteBuffer in = ByteBuffer.allocateDirect(Long.BYTES).order(ByteOrder.LITTLE_ENDIAN);
    private final ByteBuffer out = ByteBuffer.allocateDirect(Long.BYTES).order(ByteOrder.LITTLE_ENDIAN);

    private boolean resting = true;
    private boolean peerResting = true;
    private long attempted;
    private long awaited;
    private boolean hungUp;

    WakeLine(SelectionKey key) {
        this.key = key;
        socket = (SocketChannel) key.channel();
    }

    boolean isHungUp() {
        return hungUp;
    }

    /** Comes before an attempt to send the datagram with this count, since connecting needs the peer to look too. */
    void beforeSending(long count) {
        attempted = count;
        if (peerResting) {
            peerResting = false;
            write(-count);
        }
    }

    /** Tells the peer, if need be, that this end will stop looking. False if a datagram is known to be on its way. */
    boolean tryRest(long seen, boolean isIdle) {
        if (!resting && isIdle && seen >= awaited) {
            resting = true;
            write(seen);
        }
        return resting;
    }

    void read() {
        try {
            int count;
            while (!hungUp && (count = socket.read(in)) != 0) {
                if (count < 0) {
                    hangUp();
                } else if (!in.hasRemaining()) {
                    take(in.clear().getLong(0));
                }
            }
        } catch (IOException reset) {
            hangUp();
        }
        if (hungUp && key.isValid()) {
            key.interestOps(0);
        }
    }

    void close() {
        CloseHelper.quietClose(socket);
    }

    private void take(long word) {
        if (word < 0) {
            resting = false;
            awaited = -word;
        } else if (attempted > word) {
            write(-attempted);
        } else {
            peerResting = true;
        }
    }

    // Each end writes only in answer to the other, so a full buffer means a peer that is not following the protocol.
    private void write(long word) {
        try {
            if (socket.write(out.clear().putLong(0, word)) < Long.BYTES) {
                hangUp();
            }
        } catch (IOException reset) {
            hangUp();
        }
    }

    private void hangUp() {
        hungUp = true;
    }
}
