package io.casement.window.remote;

import io.casement.transport.Link;
import io.casement.window.local.LocalWindow;
import org.jspecify.annotations.Nullable;

/** An endpoint's windows, as other hosts may attach to them. */
public interface Host {
    /** An origin that stands in for another host, and where its posts and completes are counted. */
    record Guest(LocalWindow window, Signals signals) {}

    /** On the background thread. Null if this endpoint has no such window open. */
    @Nullable
    Guest admit(Link principal, String name, boolean writable);
}
