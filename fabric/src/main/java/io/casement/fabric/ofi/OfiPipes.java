package io.casement.fabric.ofi;

import io.casement.Settings;
import io.casement.fabric.link.Pipe;
import java.io.IOException;
import java.net.InetAddress;
import java.nio.channels.SelectionKey;
import java.nio.channels.SocketChannel;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Chooses an endpoint's provider, and opens a port on each device that a link turns out to need. */
public final class OfiPipes implements Pipe.Factory {
    private final List<Offer> offers;
    private final Map<Offer, Port> ports = new HashMap<>();

    /** Loads libfabric, and opens nothing. */
    public OfiPipes(Settings settings) {
        Libfabric library = Libfabric.load(settings.ofiLibrary());
        String wanted = settings.ofiProvider();
        List<Offer> all = library.offers(wanted);
        Offer best = all.stream()
                .filter(offer -> offer.hazard() == null)
                .findFirst()
                .orElseThrow(
                        () -> new IllegalStateException("libfabric " + library.version() + " has no usable provider"
                                + (wanted == null ? "" : " named " + wanted)
                                + (all.isEmpty() ? "" : ": " + all.getFirst().hazard())
                                + ". See what this host offers with: casement info"));
        offers = all.stream()
                .filter(offer -> offer.hazard() == null && offer.provider().equals(best.provider()))
                .toList();
    }

    /** Where the provider has a device on the interface that a socket uses, that one is known to reach its peer. */
    public Offer offerAt(InetAddress local) {
        return offers.stream()
                .filter(each -> each.seemsToBeAt(local))
                .findFirst()
                .orElse(offers.getFirst());
    }

    @Override
    public Pipe open(SelectionKey key) throws IOException {
        Offer offer = offerAt(((SocketChannel) key.channel()).socket().getLocalAddress());
        Port port = ports.get(offer);
        if (port == null) {
            port = new Port(offer);
            ports.put(offer, port);
        }
        return new OfiPipe(port, key);
    }

    @Override
    public void close() {
        ports.values().forEach(Port::close);
    }
}
