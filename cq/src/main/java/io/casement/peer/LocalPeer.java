package io.casement.peer;

import static java.util.Objects.requireNonNull;

import io.casement.Claim;
import io.casement.Envelope;
import io.casement.Inbox;
import io.casement.Peer;
import io.casement.PeerLostException;
import io.casement.SendStatus;
import io.casement.SharedBuffer;
import io.casement.connection.Channel;
import io.casement.connection.Connection;
import io.casement.connection.Send;
import io.casement.heap.HeapBuffer;
import io.casement.inline.MessageWriter;
import io.casement.request.Counterparty;
import io.casement.shm.memory.Span;
import io.casement.shm.wait.Deadline;
import io.casement.spi.PeerServices;
import io.casement.transport.Link;
import io.casement.util.Genuine;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.function.Function;
import org.agrona.DirectBuffer;
import org.jspecify.annotations.Nullable;

/**
 * A peer, as one context sees it. A message for which the ring has room is written from here. The {@link Sender} takes
 * over when there is none, or the message is not inline.
 */
public final class LocalPeer extends AbstractInbox implements Peer, PeerServices {
    public final Channel channel;
    public final PeerCalls calls;

    /** Belongs to the concurrent endpoint, if this peer's endpoint is inside one. */
    public @Nullable Object attachment;

    private final Function<Connection, @Nullable Peer> reconnect;
    private final Sender sender;
    private final HandOverSender handOvers;

    // Also reachable through the fields above, but each step there would delay the loads that follow it.
    private final MessageWriter writer;
    private final Span payload;

    LocalPeer(Messaging messaging, Channel channel, Function<Connection, @Nullable Peer> reconnect) {
        super(messaging, channel.context, channel);
        this.reconnect = reconnect;
        this.channel = channel;
        sender = new Sender(messaging, channel);
        handOvers = new HandOverSender(this, channel, sender, messaging.heap);
        calls = new PeerCalls(messaging, channel, sender);
        writer = channel.writer;
        payload = sender.payload;
    }

    @Override
    public String name() {
        return channel.name();
    }

    @Override
    public boolean isAlive() {
        return channel.isAlive();
    }

    @Override
    public boolean sharesMemory() {
        return link().sharesMemory();
    }

    @Override
    public long sendBacklog() {
        return channel.connection.sendQueue.unreadBytes();
    }

    @Override
    public long receiveBacklog() {
        return channel.receiver.heldBytes();
    }

    @Override
    public long maxInlineLength() {
        return channel.connection.sendQueue.maxInlineLength;
    }

    @Override
    public void send(long tag, MemorySegment bytes, long offset, long length) {
        try (var _ = guard.enter()) {
            payload.of(bytes, offset, length);
            sendPayload(tag, Deadline.NEVER);
        }
    }

    @Override
    public void send(long tag, DirectBuffer bytes, int offset, int length) {
        try (var _ = guard.enter()) {
            payload.of(bytes, offset, length);
            sendPayload(tag, Deadline.NEVER);
        }
    }

    @Override
    public boolean send(long tag, MemorySegment bytes, Duration timeout) {
        try (var _ = guard.enter()) {
            payload.of(bytes);
            return sendPayload(tag, Deadline.after(timeout));
        }
    }

    @Override
    public void sendWithData(long tag, long data, MemorySegment bytes) {
        try (var _ = guard.enter()) {
            sender.requireSendable(tag);
            payload.of(bytes);
            Send send = sender.prepare(tag);
            send.setData(data);
            sender.run(send, Deadline.NEVER);
        }
    }

    @Override
    public void sendSynchronous(long tag, MemorySegment bytes) {
        try (var _ = guard.enter()) {
            sender.requireSendable(tag);
            state.requireOutsideHandler();
            payload.of(bytes);
            Send send = sender.prepare(tag);
            send.synchronous = true;
            sender.run(send, Deadline.NEVER);
        }
    }

    @Override
    @SuppressWarnings("ReferenceEquality")
    public Envelope sendReceive(long sendTag, MemorySegment bytes, Inbox source, long receiveTag, MemorySegment into) {
        try (var _ = guard.enter()) {
            sender.requireSendable(sendTag);
            state.requireOutsideHandler();
            AbstractInbox inbox = Genuine.as(AbstractInbox.class, source);
            inbox.requireCallable(receiveTag);
            if (inbox.state != state) {
                throw new IllegalArgumentException(
                        "The source " + source + " belongs to another endpoint than " + this);
            }
            payload.of(bytes);
            inbox.receive.into.of(into);
            return sender.sendWhileReceiving(sendTag, inbox.receive, receiveTag);
        }
    }

    @Override
    public SendStatus trySend(long tag, MemorySegment bytes, long offset, long length) {
        try (var _ = guard.enter()) {
            payload.of(bytes, offset, length);
            return trySendPayload(tag);
        }
    }

    @Override
    public SendStatus trySend(long tag, DirectBuffer bytes, int offset, int length) {
        try (var _ = guard.enter()) {
            payload.of(bytes, offset, length);
            return trySendPayload(tag);
        }
    }

    @Override
    public Claim claim(long tag, long length) {
        return requireNonNull(claim(tag, length, Deadline.NEVER));
    }

    @Override
    public @Nullable Claim claim(long tag, long length, Duration timeout) {
        return claim(tag, length, Deadline.after(timeout));
    }

    @Override
    public SendStatus tryClaim(long tag, long length) {
        try (var _ = guard.enter()) {
            if (writer.hasRoom(tag, length) || sender.makeRoom(tag, length)) {
                writer.claim(tag, length);
                return SendStatus.OK;
            }
            return sender.refuseClaim(tag, length);
        }
    }

    @Override
    public Claim currentClaim() {
        try (var _ = guard.enter()) {
            return sender.currentClaim();
        }
    }

    @Override
    public long startSend(long tag, MemorySegment bytes, long offset, long length) {
        try (var _ = guard.enter()) {
            payload.of(bytes, offset, length);
            return sender.start(sender.newRequest(tag));
        }
    }

    @Override
    public long startSend(long tag, DirectBuffer bytes, int offset, int length) {
        try (var _ = guard.enter()) {
            payload.of(bytes, offset, length);
            return sender.start(sender.newRequest(tag));
        }
    }

    @Override
    public long startSendWithData(long tag, long data, MemorySegment bytes) {
        try (var _ = guard.enter()) {
            payload.of(bytes);
            Send request = sender.newRequest(tag);
            request.setData(data);
            return sender.start(request);
        }
    }

    @Override
    public long startSendSynchronous(long tag, MemorySegment bytes) {
        try (var _ = guard.enter()) {
            payload.of(bytes);
            Send request = sender.newRequest(tag);
            request.synchronous = true;
            return sender.start(request);
        }
    }

    @Override
    public long startCall(long tag, MemorySegment question, MemorySegment into) {
        try (var _ = guard.enter()) {
            return calls.startRequest(tag, question, into, Deadline.NEVER);
        }
    }

    @Override
    public long startCall(long tag, MemorySegment question, MemorySegment into, Duration timeout) {
        try (var _ = guard.enter()) {
            return calls.startRequest(tag, question, into, Deadline.after(timeout));
        }
    }

    @Override
    public void handOver(long tag, SharedBuffer buffer) {
        try (var _ = guard.enter()) {
            handOvers.handOver(tag, Genuine.as(HeapBuffer.class, buffer), Deadline.NEVER);
        }
    }

    @Override
    public boolean handOver(long tag, SharedBuffer buffer, Duration timeout) {
        try (var _ = guard.enter()) {
            return handOvers.handOver(tag, Genuine.as(HeapBuffer.class, buffer), Deadline.after(timeout));
        }
    }

    @Override
    public SendStatus tryHandOver(long tag, SharedBuffer buffer) {
        try (var _ = guard.enter()) {
            return handOvers.tryHandOver(tag, Genuine.as(HeapBuffer.class, buffer));
        }
    }

    @Override
    public void close() {
        try (var _ = guard.enter()) {
            if (!channel.isNullRank()) {
                link().end();
            }
        }
    }

    @Override
    public String toString() {
        return name();
    }

    @Override
    public Link link() {
        return channel.connection.link;
    }

    @Override
    public @Nullable Peer tryReconnect() {
        return reconnect.apply(channel.connection);
    }

    @Override
    public Counterparty counterparty() {
        return channel;
    }

    @Override
    public PeerLostException lost() {
        return channel.lost();
    }

    @Override
    public void requireAlive() {
        if (!isAlive()) {
            throw lost();
        }
    }

    @Override
    public void requireAwaitable() {
        context.watch(channel);
        context.requireNoLoss(channel);
    }

    @Override
    public boolean sendSignal(long tag, long deadline) {
        payload.clear();
        return sendPayload(tag, deadline);
    }

    @Override
    public boolean receiveSignal(long tag, long deadline) {
        requireCallable(tag);
        receive.into.clear();
        return receive.run(tag, deadline) != null;
    }

    /** Throws if a claim is open on this peer's link. */
    public void requireNoClaim() {
        sender.requireNoClaim();
    }

    // These two each call the writer, since a shared helper would put its copy too deep to inline: see Raw.

    boolean sendPayload(long tag, long deadline) {
        MessageWriter target = writer;
        Span bytes = payload;
        if (!hasRoom(target, tag, bytes.length())) {
            return sender.run(sender.prepare(tag), deadline);
        }
        target.write(tag, bytes);
        return true;
    }

    SendStatus trySendPayload(long tag) {
        MessageWriter target = writer;
        Span bytes = payload;
        if (!hasRoom(target, tag, bytes.length())) {
            return sender.refuseInline(bytes.length());
        }
        target.write(tag, bytes);
        return SendStatus.OK;
    }

    private boolean hasRoom(MessageWriter target, long tag, long length) {
        return target.hasRoom(tag, length) || sender.makeRoom(tag, length);
    }

    private @Nullable Claim claim(long tag, long length, long deadline) {
        MessageWriter target = writer;
        try (var _ = guard.enter()) {
            return target.hasRoom(tag, length) ? target.claim(tag, length) : sender.awaitClaim(tag, length, deadline);
        }
    }
}
