package io.casement.tools.bench;

import java.util.List;

/** Operations by the driver on a window of the follower's. */
final class WindowCases {
    static final List<Case> ALL = List.of(
            alone("put", "8 B put and flush", WindowTrial::put),
            alone("get", "8 B get and flush", WindowTrial::get),
            alone("fetch-add", "Fetch-and-add", WindowTrial::fetchAndAdd));

    private WindowCases() {}

    private static Case alone(String id, String title, WindowTrial.Body body) {
        return Case.of("window." + id, title, Case.Kind.COST, rig -> new WindowTrial(rig, body));
    }
}
