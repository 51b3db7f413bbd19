package io.casement.window.local;

import io.casement.Endpoint;
import io.casement.Peer;
import io.casement.WaitTimeoutException;
import io.casement.engine.Engine;
import io.casement.engine.Errands;
import io.casement.shm.domain.Names;
import io.casement.shm.wait.Deadline;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.agrona.CloseHelper;
import org.jspecify.annotations.Nullable;

/** The windows that one endpoint has open, which close with it. */
public final class Windows implements AutoCloseable {
    private static final long MAX_SIZE = 1L << 46;

    private final Engine engine;
    /** The background thread adds to it, and any thread removes. */
    private final Set<LocalWindow> open = ConcurrentHashMap.newKeySet();

    private final Errands<Wanted, LocalWindow> attachments;

    private record Wanted(Peer owner, String name, boolean writable) {}

    private Windows(Engine engine) {
        this.engine = engine;
        attachments = new Errands<>(engine, this::attachNow);
    }

    public static Windows of(Endpoint endpoint) {
        return Engine.of(endpoint).extension(Windows.class, Windows::new);
    }

    public static Windows of(Peer peer) {
        return Engine.of(peer).extension(Windows.class, Windows::new);
    }

    public LocalWindow create(String name, long size) {
        requireUnused(name);
        if (size < 0 || size > MAX_SIZE) {
            throw new IllegalArgumentException(
                    "The window " + name + " must have 0 to " + MAX_SIZE + " bytes, not " + size);
        }
        return adopt(engine.residence().file().name(), name, WindowFile.create(engine.residence(), name, size), true);
    }

    public @Nullable LocalWindow recover(String name) {
        requireUnused(name);
        WindowFile file = WindowFile.recover(engine.residence(), name);
        return file == null ? null : adopt(engine.residence().file().name(), name, file, true);
    }

    public LocalWindow attach(Peer owner, String name, boolean writable, Duration timeout) {
        long deadline = Deadline.after(timeout);
        Wanted wanted = want(owner, name, writable);
        while (true) {
            LocalWindow window = attachments.await(wanted, deadline, () -> Engine.requireAlive(owner));
            if (window == null) {
                throw new WaitTimeoutException(owner.name() + " had no window named " + name + " within "
                        + timeout.toMillis() + " ms. Check the name, and that it calls Window.create");
            }
            if (isFresh(window)) {
                return window;
            }
        }
    }

    public @Nullable LocalWindow tryAttach(Peer owner, String name, boolean writable) {
        Wanted wanted = want(owner, name, writable);
        LocalWindow window = owner.isAlive() ? attachments.poll(wanted) : null;
        return window != null && isFresh(window) ? window : null;
    }

    @Override
    public void close() {
        CloseHelper.closeAll(
                open.stream().<AutoCloseable>map(window -> window::release).toList());
    }

    void forget(LocalWindow window) {
        open.remove(window);
    }

    private Wanted want(Peer owner, String name, boolean writable) {
        attachments.discardIf(wanted -> !wanted.owner.isAlive(), LocalWindow::close);
        return new Wanted(owner, Names.requireValid("window", name), writable);
    }

    private void requireUnused(String name) {
        Names.requireValid("window", name);
        if (open.stream().anyMatch(window -> window.isOwned() && window.name().equals(name))) {
            throw new IllegalStateException("The window name " + name + " is taken: the endpoint "
                    + engine.residence().file().name() + " has it open. Close that window, or choose another name");
        }
    }

    /** An attachment can wait a long time to be collected, if the call that asked for it gave up. */
    private static boolean isFresh(LocalWindow window) {
        boolean replaced = window.isReplaced();
        if (replaced) {
            window.close();
        }
        return !replaced;
    }

    private @Nullable LocalWindow attachNow(Wanted wanted) {
        String owner = wanted.owner.name();
        long incarnation = Engine.incarnationOf(wanted.owner);
        WindowFile file = WindowFile.attach(engine.residence().domain(), owner, incarnation, wanted.name);
        return file == null ? null : adopt(owner, wanted.name, file, wanted.writable);
    }

    private LocalWindow adopt(String owner, String name, WindowFile file, boolean writable) {
        LocalWindow window = new LocalWindow(this, engine, owner, name, file, writable);
        open.add(window);
        file.memory.touchPages();
        try {
            // Either this sees that the endpoint is closing, or the closing thread sees this window.
            engine.requireOpen();
            return window;
        } catch (IllegalStateException closing) {
            window.close();
            throw closing;
        }
    }
}
