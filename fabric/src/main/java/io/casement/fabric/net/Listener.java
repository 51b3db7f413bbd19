package io.casement.fabric.net;

import io.casement.util.SocketText;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetSocketAddress;
import java.nio.channels.SelectionKey;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.agrona.CloseHelper;

/** A listening socket, which passes its callers to the switchboard. */
final class Listener {
    private static final int BACKLOG = 1024;

    /** So that a flood of callers cannot keep the service thread from its links. */
    private static final int CALLERS_PER_TURN = 16;

    private static final long REST_MILLIS = 100;

    private final ServerSocketChannel socket;
    private final InetSocketAddress address;

    Listener(InetSocketAddress asked) {
        InetSocketAddress resolved = Addresses.resolve(asked);
        ServerSocketChannel opened = null;
        try {
            opened = ServerSocketChannel.open();
            opened.socket().bind(resolved, BACKLOG);
            opened.configureBlocking(false);
        } catch (IOException e) {
            CloseHelper.quietClose(opened);
            throw new UncheckedIOException(
                    "Cannot listen on " + SocketText.of(asked) + ": " + e.getMessage()
                            + ". Set casement.listen to an address of this host and a free port",
                    e);
        }
        socket = opened;
        address = new InetSocketAddress(resolved.getAddress(), socket.socket().getLocalPort());
    }

    InetSocketAddress address() {
        return address;
    }

    /** On the service thread, which closes the socket when it ends. */
    void start(Service service, Switchboard board, Secret secret) {
        try {
            SelectionKey key = socket.register(service.selector(), SelectionKey.OP_ACCEPT);
            key.attach((Runnable) () -> accept(service, key, board, secret));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private void accept(Service service, SelectionKey key, Switchboard board, Secret secret) {
        SocketChannel caller = null;
        try {
            for (int i = 0; i < CALLERS_PER_TURN && (caller = socket.accept()) != null; i++) {
                board.answer(caller, secret);
                caller = null;
            }
        } catch (IOException outOfDescriptors) {
            // The caller is still waiting, so without a rest the selector would spin.
            CloseHelper.quietClose(caller);
            key.interestOps(0);
            CompletableFuture.delayedExecutor(REST_MILLIS, TimeUnit.MILLISECONDS, service::submit)
                    .execute(() -> key.interestOps(SelectionKey.OP_ACCEPT));
        }
    }
}
