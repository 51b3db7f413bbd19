package io.casement.engine;

import io.casement.shm.domain.Names;
import io.casement.shm.wait.Deadline;
import io.casement.transport.Link;
import io.casement.transport.Transport;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** The peers that an endpoint knows, by name. */
final class Roster {
    /** How long connect waits for the peer's background thread, after which the peer's next call sees the link. */
    private static final long COURTESY_NANOS = TimeUnit.MILLISECONDS.toNanos(250);

    private final Engine engine;
    private final Transport transport;
    private final Errands<String, Boolean> attempts;
    private final Map<String, Connection> latest = new HashMap<>();
    private long backlogBytes;

    Roster(Engine engine, Transport transport) {
        this.engine = engine;
        this.transport = transport;
        attempts = new Errands<>(engine, name -> transport.reach(name) ? true : null);
    }

    /** Gives null if no such peer exists by the deadline. */
    @Nullable
    Connection connect(String name, long deadline) {
        Names.requireValid("peer", name);
        for (boolean first = true; ; first = false) {
            Connection connection = findAlive(name, true);
            if (connection != null && awaitEstablished(connection.link, deadline)) {
                return connection;
            }
            if ((!first && Deadline.hasPassed(deadline))
                    || attempts.await(name, deadline, engine::requireOpen) == null) {
                return null;
            }
        }
    }

    @Nullable
    Connection tryConnect(String name) {
        Connection connection = findAlive(name, false);
        if (connection == null) {
            attempts.poll(attempts.isRunning(name) ? name : Names.requireValid("peer", name));
        } else {
            attempts.forget(name);
        }
        return connection;
    }

    void adoptNewLinks() {
        for (Link link = transport.accept(); link != null; link = transport.accept()) {
            Connection connection = new Connection(engine, link);
            engine.dispatcher.noticeJoin(connection, latest.put(link.peerName(), connection));
            engine.poller.add(connection);
        }
    }

    /** Drops a lost peer, once nothing about its successor has to wait for it. */
    void forget(Connection connection) {
        latest.remove(connection.link.peerName(), connection);
    }

    /** What handlers' sends have left to go, to all peers. Exact only on the endpoint's thread. */
    long backlogBytes() {
        return backlogBytes;
    }

    void countBacklog(long change) {
        backlogBytes += change;
    }

    /** Has every connection take in its control words, which a handler may do too. */
    int catchUp() {
        List<Connection> all = engine.poller.all();
        int work = 0;
        for (int i = 0; i < all.size(); i++) {
            work += all.get(i).catchUp();
        }
        return work;
    }

    /** False if the peer went without ever taking the link up. */
    private boolean awaitEstablished(Link link, long deadline) {
        long patience = Math.min(deadline, Deadline.afterNanos(COURTESY_NANOS));
        engine.beginWait();
        boolean inTime = true;
        while (!link.isEstablished()) {
            if (link.isEnded() || !inTime) {
                return !link.isEnded();
            }
            inTime = engine.pause(patience);
        }
        return true;
    }

    private @Nullable Connection findAlive(String name, boolean askKernel) {
        engine.requireOpen();
        adoptNewLinks();
        Connection connection = latest.get(name);
        if (connection != null && askKernel && !connection.isLost()) {
            connection.link.checkPeer();
        }
        return connection == null || connection.link.isEnded() ? null : connection;
    }
}
