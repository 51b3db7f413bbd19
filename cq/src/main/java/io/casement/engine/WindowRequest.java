package io.casement.engine;

/** The completion entry of a window operation. On one host that has ended before its request exists. */
final class WindowRequest extends Operation {
    WindowRequest(Engine engine) {
        super(engine);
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
