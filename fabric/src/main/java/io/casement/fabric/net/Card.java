package io.casement.fabric.net;

import io.casement.fabric.link.Identity;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.math.BigInteger;
import java.net.Inet6Address;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.InterfaceAddress;
import java.net.NetworkInterface;
import java.net.ProtocolException;
import java.net.SocketException;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * How to reach one life of an endpoint. It travels only where the secret may: a private file, or a launcher's store.
 *
 * @param secret null if the secret is the one in {@code casement.secret.file}
 */
record Card(Identity identity, @Nullable Secret secret, List<InetSocketAddress> addresses) {
    private static final int MAX_ADDRESSES = 16;
    private static final int MAX_BYTES = 1024;

    /** For a wildcard, the card gives the address of each interface that another host might reach. */
    static Card of(Identity identity, @Nullable Secret secret, InetSocketAddress bound) {
        List<InetAddress> hosts = List.of(bound.getAddress());
        if (bound.getAddress().isAnyLocalAddress()) {
            hosts = ownAddresses()
                    .map(InterfaceAddress::getAddress)
                    .filter(host -> !host.isLoopbackAddress() && !host.isLinkLocalAddress())
                    .sorted(Comparator.comparing(host -> host instanceof Inet6Address))
                    .limit(MAX_ADDRESSES)
                    .toList();
        }
        return new Card(
                identity,
                secret,
                (hosts.isEmpty() ? List.of(InetAddress.getLoopbackAddress()) : hosts)
                        .stream()
                                .map(host -> new InetSocketAddress(host, bound.getPort()))
                                .toList());
    }

    static Card read(byte[] bytes) {
        try {
            ByteBuffer from = ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
            if (from.getInt() != Handshake.VERSION) {
                throw new ProtocolException("it is from another release of Casement");
            }
            Identity identity = Identity.read(from);
            byte[] key = readCounted(from);
            List<InetSocketAddress> addresses = new ArrayList<>();
            do {
                addresses.add(new InetSocketAddress(InetAddress.getByAddress(readCounted(from)), from.getChar()));
            } while (from.hasRemaining());
            return new Card(identity, key.length == 0 ? null : new Secret(key), addresses);
        } catch (IOException | BufferUnderflowException e) {
            throw new IllegalStateException("A peer's address cannot be read: " + e, e);
        }
    }

    byte[] toBytes() {
        ByteBuffer to = identity.write(
                ByteBuffer.allocate(MAX_BYTES).order(ByteOrder.LITTLE_ENDIAN).putInt(Handshake.VERSION));
        writeCounted(to, secret == null ? new byte[0] : secret.key());
        for (InetSocketAddress address : addresses) {
            writeCounted(to, address.getAddress().getAddress());
            to.putChar((char) address.getPort());
        }
        return Arrays.copyOf(to.array(), to.position());
    }

    /** Those on a network of this host's first. Last, any that this host has too, such as a container bridge's. */
    List<InetSocketAddress> likeliestFirst() {
        List<InterfaceAddress> own =
                addresses.size() == 1 ? List.of() : ownAddresses().toList();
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

    private static Stream<InterfaceAddress> ownAddresses() {
        try {
            List<InterfaceAddress> found = new ArrayList<>();
            for (NetworkInterface each : NetworkInterface.networkInterfaces().toList()) {
                found.addAll(each.isUp() ? each.getInterfaceAddresses() : List.of());
            }
            return found.stream();
        } catch (SocketException e) {
            throw new UncheckedIOException("Cannot list this host's network interfaces: " + e, e);
        }
    }

    private static byte[] readCounted(ByteBuffer from) {
        byte[] bytes = new byte[Byte.toUnsignedInt(from.get())];
        from.get(bytes);
        return bytes;
    }

    private static void writeCounted(ByteBuffer to, byte[] bytes) {
        to.put((byte) bytes.length).put(bytes);
    }
}
