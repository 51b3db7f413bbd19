package io.casement.fabric.net;

import java.io.UncheckedIOException;
import java.math.BigInteger;
import java.net.Inet6Address;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.InterfaceAddress;
import java.net.NetworkInterface;
import java.net.SocketException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.Predicate;

/** The addresses of sockets: which of this host's to give out, and which of a peer's to try first. */
final class Addresses {
    private static final int MAX_OFFERED = 16;

    private Addresses() {}

    /** Looks the host's name up, if that has not been done. It stays unresolved if the name is unknown. */
    static InetSocketAddress resolve(InetSocketAddress address) {
        return address.isUnresolved() ? new InetSocketAddress(address.getHostString(), address.getPort()) : address;
    }

    /** Where a listening socket is. For a wildcard, that is at each interface that another host might reach. */
    static List<InetSocketAddress> toReach(InetSocketAddress bound) {
        if (!bound.getAddress().isAnyLocalAddress()) {
            return List.of(bound);
        }
        List<InetSocketAddress> offered = own().stream()
                .map(InterfaceAddress::getAddress)
                .filter(host -> !host.isLoopbackAddress() && !host.isLinkLocalAddress())
                .sorted(Comparator.comparing(host -> host instanceof Inet6Address))
                .limit(MAX_OFFERED)
                .map(host -> new InetSocketAddress(host, bound.getPort()))
                .toList();
        return offered.isEmpty()
                ? List.of(new InetSocketAddress(InetAddress.getLoopbackAddress(), bound.getPort()))
                : offered;
    }

    /** Those on a network of this host's first. Last, any that this host has too, such as a container bridge's. */
    static List<InetSocketAddress> likeliestFirst(List<InetSocketAddress> addresses) {
        List<InterfaceAddress> own = addresses.size() == 1 ? List.of() : own();
        Predicate<InetSocketAddress> isOwn =
                address -> own.stream().anyMatch(each -> each.getAddress().equals(address.getAddress()));
        Predicate<InetSocketAddress> isNear =
                address -> own.stream().anyMatch(each -> isOnNetwork(address.getAddress(), each));
        return addresses.stream()
                .sorted(Comparator.comparing(isOwn::test).thenComparing(isNear.negate()::test))
                .toList();
    }

    private static boolean isOnNetwork(InetAddress host, InterfaceAddress network) {
        byte[] ours = network.getAddress().getAddress();
        BigInteger difference = new BigInteger(1, ours).xor(new BigInteger(1, host.getAddress()));
        return ours.length == host.getAddress().length
                && difference.bitLength() <= ours.length * Byte.SIZE - network.getNetworkPrefixLength();
    }

    private static List<InterfaceAddress> own() {
        try {
            List<InterfaceAddress> found = new ArrayList<>();
            for (NetworkInterface each : NetworkInterface.networkInterfaces().toList()) {
                found.addAll(each.isUp() ? each.getInterfaceAddresses() : List.of());
            }
            return found;
        } catch (SocketException e) {
            throw new UncheckedIOException("Cannot list this host's network interfaces: " + e, e);
        }
    }
}
