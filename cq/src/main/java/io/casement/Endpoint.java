package io.casement;

import io.casement.engine.LocalEndpoint;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.function.Consumer;
import org.agrona.concurrent.Agent;
import org.jspecify.annotations.Nullable;

/**
 * A named participant in a domain, through which a process reaches its peers. As an {@link Inbox} it receives from any
 * source, fairly, and the loss of one peer fails none of those calls.
 *
 * <p>For one thread at a time, except {@link #close}. Messages move only while that thread is in a call that receives,
 * polls or waits, or in {@link #progress}.
 */
public sealed interface Endpoint extends Inbox, AutoCloseable permits LocalEndpoint {
    /** Opens an endpoint with {@link Settings#defaults()}. */
    static Endpoint open(String domain, String name) {
        return open(domain, name, Settings.defaults());
    }

    /**
     * Opens an endpoint, from any thread. It is valid until it is closed, which garbage collection never does. A name
     * has up to 64 ASCII letters, digits and {@code _ . : -}.
     *
     * @throws IllegalArgumentException if either name is invalid, or it is to listen and has no usable secret
     * @throws IllegalStateException if a live endpoint has this name
     * @throws java.io.UncheckedIOException if the domain's folder cannot be used or is full, or it cannot listen
     * @throws UnsupportedOperationException if this system is not Linux
     */
    static Endpoint open(String domain, String name, Settings settings) {
        return new LocalEndpoint(domain, name, settings);
    }

    /** The domain that it was opened in. */
    String domain();

    /** The name under which its peers know it. */
    String name();

    /**
     * Waits for a live endpoint of this name to exist. It need not be polling, and need not connect in return. Gives
     * the same object for as long as that peer lives. An endpoint may connect to itself. One on another host is found
     * through {@link Settings#peerAddresses()}, or if there is a link to it already.
     *
     * @throws WaitTimeoutException if there is none in time
     * @throws IllegalStateException if either side is at its {@link Settings#peerLimit()}
     */
    Peer connect(String name, Duration timeout);

    /** As {@link #connect(String, Duration)}, but gives null until the link is made. Call it again later. */
    @Nullable
    Peer tryConnect(String name);

    /**
     * Waits for an endpoint of this domain to listen at an address, and connects to it. The result is what connecting
     * by its name gives, over shared memory if it turns out to be in the domain's folder.
     *
     * @throws WaitTimeoutException if there is none in time
     * @throws IllegalStateException if the two differ in their secret, domain, fabric or version of the protocol
     */
    Peer connect(InetSocketAddress address, Duration timeout);

    /** As {@link #connect(InetSocketAddress, Duration)}, but gives null until the link is made. Call it again later. */
    @Nullable
    Peer tryConnect(InetSocketAddress address);

    /** Where this endpoint listens for other hosts, with the port that it was given. Null if it does not. */
    @Nullable
    InetSocketAddress address();

    /** Polls for as many messages as {@link Settings#progressLimit()}. */
    int poll(MessageHandler handler);

    /**
     * Gives the handler up to {@code limit} messages that no posted receive wants, in each sender's order, along with
     * the peers that have joined or been lost. Never waits, though in a flood of millions of messages a second it may
     * spin for some microseconds to let the sender get ahead. A group's messages do not come here.
     *
     * @return how many messages the handler consumed
     * @throws MessageTooLongException if a sender's next message is longer than {@link Settings#queueLimit()}. It stays
     *     to be received or discarded, and other senders' messages are still handled
     */
    int poll(MessageHandler handler, int limit);

    /** As {@link #poll(MessageHandler, int)}, but waits up to {@code timeout} for the first message. */
    int poll(MessageHandler handler, int limit, Duration timeout);

    /**
     * Waits until there may be something for {@link #poll}, for the {@link #completions()} or for one of this
     * endpoint's {@link Subscriber}s. It returns at once for as long as any of them has something, so poll them all
     * after it.
     *
     * @return false if there was nothing in time
     */
    boolean awaitInput(Duration timeout);

    /**
     * Does a bounded amount of the work that is ready, without waiting: moves started operations on, and queues
     * messages that nobody has asked for yet.
     *
     * @return a measure of the work done, zero if there was none
     */
    int progress();

    /** The one queue in which all of this endpoint's requests complete. Valid until the endpoint closes. */
    CompletionQueue completions();

    /**
     * This endpoint as a step of an Agrona duty cycle. Each {@code doWork} polls for messages and then for completions,
     * and never waits. The agent's thread becomes the endpoint's, and closing the agent closes the endpoint.
     */
    Agent asAgent(MessageHandler messages, Consumer<Completion> completions);

    /**
     * Takes a buffer from this endpoint's shared heap. Its contents are undefined. If the heap is full while peers hold
     * some of it, waits for them to release enough.
     *
     * @throws IllegalStateException if the heap is full of this endpoint's own buffers
     */
    SharedBuffer allocate(long length);

    /** As {@link #allocate(long)}, but gives null if there is no room in time. */
    @Nullable
    SharedBuffer allocate(long length, Duration timeout);

    /**
     * Closes this endpoint and its windows, publishers and subscribers, from any thread; a thread that is waiting in it
     * wakes with an exception. Peers still receive every send that had completed, for which it waits on those on other
     * hosts while they answer. Closing twice does nothing.
     *
     * @throws IllegalStateException after closing, if sends made by a handler, or buffers for another host, are left in
     *     the backlog. The thread that polls sends them first, unless their peer takes none for two seconds
     */
    @Override
    void close();
}
