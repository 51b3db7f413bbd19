package io.casement.fabric.tcp;

import io.casement.fabric.link.Pipe;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.SelectionKey;
import java.nio.channels.SocketChannel;
import org.agrona.CloseHelper;

/** The socket itself. It never blocks, which is also why an interrupt does not close it. */
public final class TcpPipe implements Pipe {
    private final SelectionKey key;
    private final SocketChannel socket;

    public TcpPipe(SelectionKey key) {
        this.key = key;
        socket = (SocketChannel) key.channel();
    }

    @Override
    public byte[] address() {
        return new byte[0];
    }

    @Override
    public void join(byte[] peerAddress) {}

    @Override
    public int read(ByteBuffer into) throws IOException {
        return socket.read(into);
    }

    @Override
    public void write(ByteBuffer from) throws IOException {
        socket.write(from);
    }

    @Override
    public void onSelected() {}

    @Override
    public boolean watch(boolean input, boolean room, long idleNanos) {
        key.interestOps((input ? SelectionKey.OP_READ : 0) | (room ? SelectionKey.OP_WRITE : 0));
        return true;
    }

    @Override
    public boolean needsPolling() {
        return false;
    }

    @Override
    public boolean isHungUp() {
        return false;
    }

    @Override
    public void close() {
        CloseHelper.quietClose(socket);
    }
}
