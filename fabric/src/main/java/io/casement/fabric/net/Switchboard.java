package io.casement.fabric.net;

import io.casement.fabric.link.Home;
import io.casement.fabric.link.Identity;
import io.casement.fabric.link.Keeper;
import io.casement.fabric.link.Pipe;
import io.casement.shm.domain.EndpointFile;
import io.casement.shm.domain.Residence;
import io.casement.shm.os.Diagnostics;
import io.casement.shm.wait.Deadline;
import io.casement.transport.Link;
import io.casement.transport.Transport;
import java.io.IOException;
import java.io.UncheckedIOException;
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
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import org.agrona.CloseHelper;
import org.jspecify.annotations.Nullable;

/** An endpoint's sockets on their way to being links, and who may have one. All of it belongs to the service thread. */
final class Switchboard {
    /** Past this, the oldest caller that has proved nothing is dropped. An honest one calls again. */
    private static final int MAX_UNPROVEN = 256;

    private static final int BELLS = 63;
    private static final long WARNING_INTERVAL_NANOS = TimeUnit.SECONDS.toNanos(10);

    private final Residence residence;
    private final Home home;
    private final Selector selector;
    private final Pipe.Factory pipes;
    private final Queue<Link> unaccepted;
    private final List<Handshake> handshakes = new ArrayList<>();
    private final List<Keeper> keepers = new ArrayList<>();
    private final List<FirstUse> unconnected = new ArrayList<>();

    private final Map<String, Keeper> latest = new ConcurrentHashMap<>();

    /** The lives whose link from a card ended here before it had a pipe, and so have yet to hear of that. */
    private final Set<Long> untold = new HashSet<>();

    private int linksMade;
    private long nextWarning;
    private boolean closing;

    Switchboard(Residence residence, Home home, Selector selector, Pipe.Factory pipes, Queue<Link> unaccepted) {
        this.residence = residence;
        this.home = home;
        this.selector = selector;
        this.pipes = pipes;
        this.unaccepted = unaccepted;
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
        if (!hasLinkTo(card.identity().name())) {
            unconnected.add(new FirstUse(
                    this, adopt(card.identity()), card, secret, home.self().timeoutNanos()));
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
        for (int i = keepers.size() - 1; i >= 0; i--) {
            Keeper keeper = keepers.get(i);
            wait = Math.min(wait, keeper.serve(now));
            if (keeper.isDismantled()) {
                keepers.remove(i);
                residence.file().countLinks(-1);
                latest.remove(keeper.peer().name(), keeper);
                if (!keeper.isConnected()) {
                    untold.add(keeper.peer().incarnation());
                }
            }
        }
        return handshakes.isEmpty() ? wait : Math.min(wait, expireHandshakes(now));
    }

    /** Ends every link, and takes no new ones. What has been sent still goes. */
    void beginClosing() {
        closing = true;
        keepers.forEach(Keeper::close);
    }

    boolean hasLinks() {
        return !keepers.isEmpty();
    }

    Handshake.Answer judge(Identity peer) {
        Keeper known = latest.get(peer.name());
        boolean sameLife = known != null && known.peer().incarnation() == peer.incarnation();
        if (handshakes.stream().anyMatch(each -> each.hasPromised(peer.name()))) {
            return Handshake.Answer.LINKED;
        }
        if (known != null && sameLife && !known.isConnected()) {
            return Handshake.Answer.YES;
        }
        if (closing || (known != null && !known.link().isEnded())) {
            return sameLife || closing ? Handshake.Answer.LINKED : Handshake.Answer.NAME_TAKEN;
        }
        return judgeByFolder(peer);
    }

    /** The one call that any thread may make. */
    boolean hasLinkTo(String name) {
        Keeper known = latest.get(name);
        return known != null && !known.link().isEnded();
    }

    boolean isLinkedTo(Identity peer) {
        Keeper known = latest.get(peer.name());
        return known != null
                && known.peer().incarnation() == peer.incarnation()
                && known.isConnected()
                && !known.link().isEnded();
    }

    Pipe openPipe(Identity peer, SelectionKey key) throws IOException {
        if (!hasLinkTo(peer.name())) {
            residence.file().requireRoomForLink();
        }
        return pipes.open(key);
    }

    void onLinked(Handshake handshake, Identity peer, SelectionKey key, Pipe pipe) {
        Keeper keeper = latest.get(peer.name());
        boolean isOver = untold.remove(peer.incarnation());
        if (isOver) {
            // Its end of the link is the old one, which belongs to groups that a new link here would know nothing of.
            keeper = keep(peer, 0);
        } else if (keeper == null || keeper.isConnected() || keeper.peer().incarnation() != peer.incarnation()) {
            keeper = adopt(peer);
        }
        keeper.connect(pipe);
        key.attach((Runnable) keeper::onSelected);
        if (closing || isOver) {
            keeper.close();
        }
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
            Diagnostics.logger()
                    .log(Level.WARNING, home.self().name() + " refused a connection from " + from + ": " + detail);
        }
    }

    private Handshake.Answer judgeByFolder(Identity peer) {
        try (EndpointFile local = EndpointFile.find(residence.domain(), peer.name())) {
            if (local == null) {
                return Handshake.Answer.YES;
            }
            if (local.incarnation() != peer.incarnation()) {
                return Handshake.Answer.NAME_TAKEN;
            }
            return residence.file().sharesMemoryWith(local) ? Handshake.Answer.NEIGHBOUR : Handshake.Answer.YES;
        } catch (UncheckedIOException unreadable) {
            return Handshake.Answer.NAME_TAKEN;
        }
    }

    private Handshake begin(SocketChannel socket, Secret secret, @Nullable Dial dial) throws IOException {
        socket.configureBlocking(false);
        socket.setOption(StandardSocketOptions.TCP_NODELAY, true);
        SelectionKey key = socket.register(selector, SelectionKey.OP_CONNECT);
        Handshake handshake = new Handshake(this, key, home.self(), secret, dial);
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

    private Keeper keep(Identity peer, long bell) {
        keepers.add(new Keeper(home, peer, bell));
        residence.file().countLinks(1);
        return keepers.getLast();
    }

    private Keeper adopt(Identity peer) {
        // From the other end than the links in shared memory, so that few share a bell.
        Keeper keeper = keep(peer, 1L << (BELLS - 1 - linksMade++ % BELLS));
        unaccepted.add(keeper.link());
        latest.put(peer.name(), keeper);
        home.doorbell().ring(Transport.NEW_LINK_BELL);
        return keeper;
    }
}
