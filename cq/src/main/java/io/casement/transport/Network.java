package io.casement.transport;

import java.net.InetSocketAddress;
import org.jspecify.annotations.Nullable;

/**
 * An endpoint's links to other hosts, as the fabric module gives them. A <i>card</i> is what it takes to reach one life
 * of an endpoint, its secret included, and means nothing outside that module.
 */
public interface Network extends AutoCloseable {
    /** Listens here too, and gives the address that was bound. */
    InetSocketAddress listen(InetSocketAddress address);

    /** This endpoint's card, for the address that it last began to listen on. */
    byte[] card();

    /**
     * On the background thread, and never waits: works towards a link to whoever listens at an address. Gives its name
     * once there is a link, or once it has turned out to share this endpoint's memory. Throws if it never can.
     */
    @Nullable
    String reach(InetSocketAddress address);

    /** As {@link #reach(InetSocketAddress)}, for the endpoint of a card. */
    @Nullable
    String reach(byte[] card);

    /**
     * From any thread: whether there is a link to an endpoint of this name, whichever side made it, that has not ended.
     */
    boolean hasLinkTo(String name);

    /** What has kept the last attempt from reaching a peer, to end a message with. Empty if nothing has. */
    String lastObstacle();

    /** Makes a link to the endpoint of a card, which connects when either side first uses it. */
    void expect(byte[] card);

    /** As {@link Transport#accept}. */
    @Nullable
    Link accept();

    /** From any thread. Waits a bounded time for peers to take what has been sent, and ends every link. */
    @Override
    void close();
}
