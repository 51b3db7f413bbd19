package io.casement.fabric.net;

import io.casement.fabric.link.Identity;
import io.casement.fabric.link.Pipe;
import io.casement.shm.os.Diagnostics;
import io.casement.shm.wait.Deadline;
import java.io.IOException;
import java.lang.System.Logger.Level;
import java.net.ConnectException;
import java.net.InetSocketAddress;
import java.net.StandardSocketOptions;
import java.net.UnknownHostException;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.SocketChannel;
import java.nio.channels.UnsupportedAddressTypeException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.agrona.CloseHelper;
import org.jspecify.annotations.Nullable;

/** An endpoint's sockets on their way to being links. All of it belongs to the service thread. */
final class Switchboard {
    /** Past this, the oldest caller that has proved nothing is dropped. An honest one calls again. */
    private static final int MAX_UNPROVEN = 256;

    private static final long WARNING_INTERVAL_NANOS = TimeUnit.SECONDS.toNanos(10);

    final LinkTable links;

    private final Identity self;
    private final Selector selector;
    private final Pipe.Factory pipes;
    private final List<Handshake> handshakes = new ArrayList<>();
    private final List<FirstUse> unconnected = new ArrayList<>();
    private long nextWarning;

    Switchboard(LinkTable links, Identity self, Selector selector, Pipe.Factory pipes) {
        this.links = links;
        this.self = self;
        this.selector = selector;
        this.pipes = pipes;
    }

    void answer(SocketChannel socket, Secret secret) throws IOException {
        List<Handshake> unproven = handshakes.stream()
                .filter(each -> each.dial == null && !each.isProven())
                .toList();
        if (unproven.size() >= MAX_UNPROVEN) {
            unproven.getFirst().end(Dial.Result.UNLUCKY, "too many others are calling");
        }
        begin(socket, secret, null).advance();
    }

    /** Tries a dial's next address, or ends it. */
    void dial(Dial dial) {
        for (InetSocketAddress address; (address = dial.next()) != null; ) {
            SocketChannel socket = null;
            try {
                if (address.isUnresolved()) {
                    throw new UnknownHostException("the host is unknown");
                }
                socket = SocketChannel.open();
                socket.configureBlocking(false);
                socket.connect(address);
                begin(socket, dial.secret, dial).advance();
                return;
            } catch (IOException | UnsupportedAddressTypeException | UnsupportedOperationException e) {
                CloseHelper.quietClose(socket);
                dial.report(
                        e instanceof ConnectException ? Dial.Result.ABSENT : Dial.Result.UNLUCKY,
                        String.valueOf(e.getMessage()));
            }
        }
    }

    /** Makes a link that has no pipe until it is used. */
    void expect(Card card, Secret secret) {
        if (!links.hasLinkTo(card.identity().name())) {
            unconnected.add(new FirstUse(this, links.add(card.identity()), card, secret, self.timeoutNanos()));
        }
    }

    /** Gives how soon it must be called again, unless a socket is selected first. */
    long serve(long now) {
        long wait = Deadline.NEVER;
        for (int i = unconnected.size() - 1; i >= 0; i--) {
            if (unconnected.get(i).isOver()) {
                unconnected.remove(i);
            } else {
                wait = Math.min(wait, unconnected.get(i).serve(now));
            }
        }
        wait = Math.min(wait, links.serve(now));
        return handshakes.isEmpty() ? wait : Math.min(wait, expireHandshakes(now));
    }

    Handshake.Answer judge(Identity peer) {
        boolean isPromised = handshakes.stream().anyMatch(each -> each.hasPromised(peer.name()));
        return isPromised ? Handshake.Answer.LINKED : links.judge(peer);
    }

    Pipe openPipe(Identity peer, SelectionKey key) throws IOException {
        links.requireRoomFor(peer);
        return pipes.open(key);
    }

    void onLinked(Handshake handshake, Identity peer, SelectionKey key, Pipe pipe) {
        links.connect(peer, key, pipe);
        onEnded(handshake, Dial.Result.REACHED, peer.name(), "");
    }

    void onEnded(Handshake handshake, Dial.Result result, String detail, String from) {
        handshakes.remove(handshake);
        if (handshake.dial != null) {
            handshake.dial.report(result, detail);
            dial(handshake.dial);
        } else if (result == Dial.Result.REFUSED && Deadline.now() >= nextWarning) {
            // Anyone can cause these, so they must not be able to fill a log.
            nextWarning = Deadline.afterNanos(WARNING_INTERVAL_NANOS);
            Diagnostics.logger().log(Level.WARNING, self.name() + " refused a connection from " + from + ": " + detail);
        }
    }

    private Handshake begin(SocketChannel socket, Secret secret, @Nullable Dial dial) throws IOException {
        socket.configureBlocking(false);
        socket.setOption(StandardSocketOptions.TCP_NODELAY, true);
        SelectionKey key = socket.register(selector, SelectionKey.OP_CONNECT);
        Handshake handshake = new Handshake(this, key, self, secret, dial);
        key.attach((Runnable) handshake::advance);
        handshakes.add(handshake);
        return handshake;
    }

    private long expireHandshakes(long now) {
        for (Handshake handshake : List.copyOf(handshakes)) {
            if (now >= handshake.deadline()) {
                // If this thread was the one that stood still, the answer is waiting.
                handshake.advance();
            }
            if (now >= handshake.deadline() && handshakes.contains(handshake)) {
                handshake.end(Dial.Result.UNLUCKY, "there was no answer in time");
            }
        }
        return handshakes.stream()
                .mapToLong(each -> Math.max(each.deadline() - now, 0))
                .min()
                .orElse(0);
    }
}
