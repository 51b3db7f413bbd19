package io.casement.util;

import java.net.InetSocketAddress;

/** How messages name a socket's address. */
public final class SocketText {
    private SocketText() {}

    /** As it would be typed in a setting. */
    public static String of(InetSocketAddress address) {
        String host = address.getHostString();
        return (host.contains(":") && !host.startsWith("[") ? "[" + host + "]" : host) + ":" + address.getPort();
    }
}
