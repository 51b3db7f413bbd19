package io.casement.engine;

import io.casement.PeerLostException;
import org.jspecify.annotations.Nullable;

/** The completion entry of a window operation. On one host that has ended before its request exists. */
public final class WindowRequest extends Operation {
    WindowRequest(Engine engine) {
        super(engine);
    }

    public void succeed() {
        finish(Status.OK);
    }

    public void failWith(RuntimeException cause) {
        fail(cause instanceof PeerLostException ? Status.PEER_LOST : Status.FAILED, cause);
    }

    WindowRequest begin(@Nullable Route target, long bytes) {
        describe(target, 0, bytes);
        pending = true;
        return this;
    }

    @Override
    public int flags() {
        return WINDOW;
    }

    @Override
    boolean cancel() {
        return false;
    }

    @Override
    void recycle() {
        engine.requests.windowRequests.give(this);
    }
}
