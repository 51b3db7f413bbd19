package io.casement.window.endpoint;

import io.casement.Group;
import io.casement.Peer;
import io.casement.engine.Engine;
import io.casement.monitor.EndpointMetric;
import io.casement.window.base.AbstractWindow;
import io.casement.window.remote.RemoteWindow;
import io.casement.window.remote.Signals;
import java.lang.invoke.VarHandle;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.function.IntFunction;
import org.agrona.collections.Int2ObjectHashMap;

/** The windows of a group's ranks, as one rank has attached them, and the signals of post and complete between them. */
final class Parts {
    private static final long POSTED = 1;
    private static final long COMPLETED = 2;

    private final Group group;
    private final Engine engine;
    private final Signals remoteSignals;
    private final IntFunction<AbstractWindow> attach;
    private final Int2ObjectHashMap<AbstractWindow> windows = new Int2ObjectHashMap<>();
    private final List<RemoteWindow> remote = new ArrayList<>();

    /** The group must run no collectives. */
    Parts(Group group, Signals remoteSignals, IntFunction<AbstractWindow> attach) {
        this.group = group;
        this.remoteSignals = remoteSignals;
        this.attach = attach;
        engine = Engine.of(group.endpoint());
    }

    AbstractWindow at(int rank) {
        AbstractWindow window = windows.get(rank);
        if (window == null) {
            window = attach.apply(rank);
            windows.put(rank, window);
            if (window instanceof RemoteWindow distant) {
                remote.add(distant);
            }
        }
        return window;
    }

    Collection<AbstractWindow> attached() {
        return windows.values();
    }

    /** One fence serves for all the memory here. */
    void flush() {
        VarHandle.fullFence();
        flushOtherHosts();
    }

    /** They are all asked before any is waited for. */
    void flushOtherHosts() {
        for (int i = 0; i < remote.size(); i++) {
            remote.get(i).startFlush();
        }
        flushLocal();
    }

    void flushLocal() {
        for (int i = 0; i < remote.size(); i++) {
            remote.get(i).flushLocal();
        }
    }

    /** False if there was no room by the deadline. To another host it is a header, which follows the operations. */
    boolean signal(int rank, boolean isPost, long deadline) {
        if (group.peer(rank).sharesMemory()) {
            return Engine.sendSignal(group, rank, isPost ? POSTED : COMPLETED, deadline);
        }
        ((RemoteWindow) at(rank)).signal(isPost);
        return true;
    }

    /** False if it has not come by the deadline. */
    boolean awaitSignal(int rank, boolean isPost, long deadline) {
        engine.counts().startTiming(EndpointMetric.SYNC_NANOS);
        try {
            return takeSignal(rank, isPost, deadline);
        } finally {
            engine.counts().stopTiming();
        }
    }

    private boolean takeSignal(int rank, boolean isPost, long deadline) {
        Peer peer = group.peer(rank);
        if (peer.sharesMemory()) {
            return Engine.receiveSignal(group, rank, isPost ? POSTED : COMPLETED, deadline);
        }
        long incarnation = Engine.linkOf(peer).peerIncarnation();
        engine.beginWait();
        for (boolean inTime = true; !remoteSignals.take(incarnation, isPost); inTime = engine.pause(deadline)) {
            Engine.requireAwaitable(peer);
            if (!inTime) {
                return false;
            }
        }
        return true;
    }
}
