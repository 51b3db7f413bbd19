package io.casement.bench.compare;

import io.casement.tools.bench.Pipe;
import io.casement.tools.bench.Rig;
import io.casement.tools.bench.Workload;
import java.io.EOFException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.StandardProtocolFamily;
import java.net.UnixDomainSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import org.agrona.CloseHelper;

/** A Unix socket that never blocks, with one write for each message, of one cache line. */
final class SocketPipe extends Pipe {
    private final SocketChannel channel;
    private final ByteBuffer out;
    private final ByteBuffer in;

    SocketPipe(Rig rig, Path folder, Workload workload) {
        super(rig, workload);
        out = ByteBuffer.allocateDirect(bytes);
        in = ByteBuffer.allocateDirect(bytes);
        UnixDomainSocketAddress address = UnixDomainSocketAddress.of(folder.resolve("pipe-" + bytes));
        try (ServerSocketChannel listener = rig.isDriver
                ? ServerSocketChannel.open(StandardProtocolFamily.UNIX).bind(address)
                : null) {
            rig.meet();
            channel = listener == null ? SocketChannel.open(address) : listener.accept();
            channel.configureBlocking(false);
            rig.meet();
            Files.deleteIfExists(address.getPath());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    protected void send() {
        long number = nextNumber();
        for (out.clear(); out.hasRemaining(); ) {
            out.putLong(number);
        }
        out.flip();
        try {
            while (out.hasRemaining()) {
                channel.write(out);
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    protected int poll(int limit) {
        try {
            if (channel.read(in) < 0) {
                throw new EOFException("The other process has gone");
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        if (in.hasRemaining()) {
            return 0;
        }
        checkNext(in.getLong(0));
        in.clear();
        return 1;
    }

    @Override
    public void close() {
        CloseHelper.close(channel);
    }
}
