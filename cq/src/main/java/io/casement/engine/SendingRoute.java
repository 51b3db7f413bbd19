package io.casement.engine;

import static java.util.Objects.requireNonNull;

import io.casement.Claim;
import io.casement.Completion;
import io.casement.Envelope;
import io.casement.Inbox;
import io.casement.SendStatus;
import io.casement.SharedBuffer;
import io.casement.inline.MessageWriter;
import io.casement.monitor.LinkMetric;
import io.casement.shm.memory.MappedBuffer;
import io.casement.shm.memory.Span;
import io.casement.shm.ring.RingReader;
import io.casement.shm.wait.Deadline;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import org.agrona.DirectBuffer;
import org.jspecify.annotations.Nullable;

/** The sending calls of a {@link Route}. A subclass and not a field, to save each small message a load. */
final class SendingRoute extends Route {

    private final Outbox outbox;
    private final BacklogClaim backlogClaim;
    /** Serves every blocking send, and its span every send. */
    private final Send send;

    private final Span payload;

    SendingRoute(Connection connection, Context context, boolean nobody) {
        super(connection, context, nobody);
        outbox = connection.outbox;

        backlogClaim = nobody ? new BacklogClaim(engine, outbox.backlog) : connection.backlogClaim;
        send = new Send(engine);
        payload = send.payload;
    }

    @Override
    public long maxInlineLength() {
        return outbox.maxInlineLength;
    }

    @Override
    public void send(long tag, MemorySegment bytes, long offset, long length) {
        try (var _ = guard.enter()) {
            payload.of(bytes, offset, length);
            send(tag, Deadline.NEVER);
        }
    }

    @Override
    public void send(long tag, DirectBuffer bytes, int offset, int length) {
        try (var _ = guard.enter()) {
            payload.of(bytes, offset, length);
            send(tag, Deadline.NEVER);
        }
    }

    @Override
    public boolean send(long tag, MemorySegment bytes, Duration timeout) {
        try (var _ = guard.enter()) {
            payload.of(bytes);
            return send(tag, Deadline.after(timeout));
        }
    }

    @Override
    public void sendWithData(long tag, long data, MemorySegment bytes) {
        try (var _ = guard.enter()) {
            requireSendable(tag);
            payload.of(bytes);
            Send prepared = prepare(tag);
            prepared.setData(data);
            run(prepared, Deadline.NEVER);
        }
    }

    @Override
    public void sendSynchronous(long tag, MemorySegment bytes) {
        try (var _ = guard.enter()) {
            requireSendable(tag);
            engine.requireOutsideHandler();
            payload.of(bytes);
            prepare(tag).synchronous = true;
            run(send, Deadline.NEVER);
        }
    }

    @Override
    public Envelope sendReceive(long sendTag, MemorySegment bytes, Inbox source, long receiveTag, MemorySegment into) {
        try (var _ = guard.enter()) {
            requireSendable(sendTag);
            engine.requireOutsideHandler();
            AbstractInbox inbox = (AbstractInbox) source;
            inbox.requireCallable(receiveTag);
            if (inbox.engine != engine) {
                throw new IllegalArgumentException(
                        "The source " + source + " belongs to another endpoint than " + this);
            }
            payload.of(bytes);
            outbox.submit(prepare(sendTag));
            try {
                Envelope envelope = inbox.receiveUnlessFailing(receiveTag, into, send);
                await(Deadline.NEVER);
                return envelope;
            } finally {
                if (send.pending) {
                    send.cancel();
                }
            }
        }
    }

    @Override
    public SendStatus trySend(long tag, MemorySegment bytes, long offset, long length) {
        try (var _ = guard.enter()) {
            payload.of(bytes, offset, length);
            return trySend(tag);
        }
    }

    @Override
    public SendStatus trySend(long tag, DirectBuffer bytes, int offset, int length) {
        try (var _ = guard.enter()) {
            payload.of(bytes, offset, length);
            return trySend(tag);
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
            if (writer.hasRoom(tag, length) || makeRoom(tag, length)) {
                writer.claim(tag, length);
                return SendStatus.OK;
            }
            requireInline(length);
            if (isNobody()) {
                claimInBacklog(tag, length);
            }
            return countedRefusal();
        }
    }

    @Override
    public Claim currentClaim() {
        try (var _ = guard.enter()) {
            return backlogClaim.isOpen() ? backlogClaim : writer.currentClaim();
        }
    }

    @Override
    public long startSend(long tag, MemorySegment bytes, long offset, long length) {
        try (var _ = guard.enter()) {
            payload.of(bytes, offset, length);
            return submit(newRequest(tag));
        }
    }

    @Override
    public long startSend(long tag, DirectBuffer bytes, int offset, int length) {
        try (var _ = guard.enter()) {
            payload.of(bytes, offset, length);
            return submit(newRequest(tag));
        }
    }

    @Override
    public long startSendWithData(long tag, long data, MemorySegment bytes) {
        try (var _ = guard.enter()) {
            payload.of(bytes);
            Send request = newRequest(tag);
            request.setData(data);
            return submit(request);
        }
    }

    @Override
    public long startSendSynchronous(long tag, MemorySegment bytes) {
        try (var _ = guard.enter()) {
            payload.of(bytes);
            Send request = newRequest(tag);
            request.synchronous = true;
            return submit(request);
        }
    }

    @Override
    public void handOver(long tag, SharedBuffer buffer) {
        handOver(tag, (HeapBuffer) buffer, Deadline.NEVER);
    }

    @Override
    public boolean handOver(long tag, SharedBuffer buffer, Duration timeout) {
        return handOver(tag, (HeapBuffer) buffer, Deadline.after(timeout));
    }

    @Override
    public SendStatus tryHandOver(long tag, SharedBuffer buffer) {
        try (var _ = guard.enter()) {
            requireSendable(tag);
            connection.catchUp();
            HeapBuffer given = (HeapBuffer) buffer;
            if (!sharesMemory()) {
                return isAlive() && !isBarred() && ship(tag, given, Deadline.PASSED) ? SendStatus.OK : refusal();
            }
            HeapBuffer gift = engine.heap.giftFor(connection, given, Deadline.PASSED);
            if (gift == null) {
                return refusal();
            }
            outbox.submit(beginGift(tag, gift));
            boolean sent = (!send.pending || !send.cancel()) && send.status() == Completion.Status.OK;
            given.afterGiving(gift, sent);
            engine.requireOpen();
            return sent ? SendStatus.OK : refusal();
        }
    }

    @Override
    boolean sendSignal(long tag, long deadline) {
        payload.clear();
        return send(tag, deadline);
    }

    private boolean send(long tag, long deadline) {
        return tryWrite(tag) || run(prepare(tag), deadline);
    }

    private SendStatus trySend(long tag) {
        if (tryWrite(tag)) {
            return SendStatus.OK;
        }
        requireInline(payload.length());
        return countedRefusal();
    }

    private boolean tryWrite(long tag) {
        MessageWriter target = writer;
        Span bytes = payload;
        boolean hasRoom = target.hasRoom(tag, bytes.length()) || makeRoom(tag, bytes.length());
        if (hasRoom) {
            target.write(tag, bytes);
        }
        return hasRoom;
    }

    /** For when the writer has no room: throws if the call is at fault, and otherwise makes room if it can at once. */
    private boolean makeRoom(long tag, long length) {
        requireSendable(tag);
        return !isBarred()
                && isInline(length)
                && (outbox.tryReserve(lane, (int) length)
                        || (connection.catchUp() > 0 && outbox.tryReserve(lane, (int) length)));
    }

    /** The operation for sending the payload: in a handler, a copy for the backlog. */
    private Send prepare(long tag) {
        if (engine.dispatcher.isInHandler()) {
            requireAlive();
            connection.catchUp();
            return outbox.backlog.copyOf(this, tag, payload);
        }
        payload.requireAccess(false);
        return send.begin(this, tag);
    }

    @SuppressWarnings("ReferenceEquality")
    private boolean run(Send prepared, long deadline) {
        if (prepared != send) {
            outbox.backlog.add(prepared);
            return true;
        }
        send.isAttended = true;
        outbox.submit(send);
        return await(deadline);
    }

    private boolean await(long deadline) {
        try {
            engine.beginWait();
            boolean inTime = true;
            while (send.pending && inTime) {
                int work = engine.progress();
                inTime = !send.pending || idle(work, deadline);
            }
        } catch (RuntimeException e) {
            // If the receiver won the race to the end of a transfer, the send has succeeded after all.
            if (!send.pending || send.cancel() || engine.isClosed()) {
                throw e;
            }
        }
        engine.requireOpen();
        if (send.pending && send.cancel()) {
            outbox.explainTimeout(this);
            return false;
        }
        send.requireSuccess();
        return true;
    }

    private boolean idle(int work, long deadline) {
        // Padding that has yet to be read counts as no work, but reading it makes room.
        if (work == 0
                && deadline == Deadline.NEVER
                && connection.isSelf
                && connection.reader.load() == RingReader.NOTHING) {
            throw new IllegalStateException("This send from " + name() + " to itself could never end, because only a"
                    + " receive can let it go on. Start the receive first, or use startSend");
        }
        return engine.idle(work, deadline);
    }

    private @Nullable Claim claim(long tag, long length, long deadline) {
        MessageWriter target = writer;
        try (var _ = guard.enter()) {
            return target.hasRoom(tag, length) ? target.claim(tag, length) : awaitClaim(tag, length, deadline);
        }
    }

    private @Nullable Claim awaitClaim(long tag, long length, long deadline) {
        if (makeRoom(tag, length)) {
            return writer.claim(tag, length);
        }
        requireInline(length);
        countedRefusal();
        requireAlive();
        if (isNobody() || engine.dispatcher.isInHandler()) {
            return claimInBacklog(tag, length);
        }
        engine.beginWait();
        while (true) {
            int work = engine.progress();
            if (makeRoom(tag, length)) {
                return writer.claim(tag, length);
            }
            requireAlive();
            if (!idle(work, deadline)) {
                outbox.explainTimeout(this);
                return null;
            }
        }
    }

    private Claim claimInBacklog(long tag, long length) {
        // So that the next send looks for a claim.
        outbox.writer.allow(0);
        return backlogClaim.open(this, tag, length);
    }

    private Send newRequest(long tag) {
        requireSendable(tag);
        payload.requireAccess(false);
        engine.requests.requireRoom();
        MappedBuffer copy = engine.dispatcher.isHandling(payload) ? outbox.backlog.reserve(payload.length()) : null;
        if (copy != null) {
            payload.copyTo(0, copy, copy.capacity());
            payload.of(copy, 0, copy.capacity());
        }
        Send request = engine.requests.start(engine.requests.sends);
        request.payload.of(payload);
        request.copy = copy;
        return request.begin(this, tag);
    }

    private long submit(Send request) {
        outbox.submit(request);
        engine.requireOpen();
        return request.request;
    }

    private boolean handOver(long tag, HeapBuffer given, long deadline) {
        try (var _ = guard.enter()) {
            requireSendable(tag);
            requireAlive();
            if (!sharesMemory()) {
                return ship(tag, given, deadline);
            }
            HeapBuffer gift = engine.heap.giftFor(connection, given, deadline);
            if (gift == null) {
                return false;
            }
            boolean sent = false;
            try {
                boolean inHandler = engine.dispatcher.isInHandler();
                sent = run(inHandler ? outbox.backlog.ofGift(this, tag, gift) : beginGift(tag, gift), deadline);
                return sent;
            } finally {
                given.afterGiving(gift, sent);
            }
        }
    }

    /** A hand-over to another host: a copy if that is inline, and otherwise a send that goes on after this returns. */
    private boolean ship(long tag, HeapBuffer buffer, long deadline) {
        buffer.requireHeldBy(engine);
        if (buffer.length() > outbox.maxInlineLength) {
            return run(outbox.backlog.ofCargo(this, tag, buffer), deadline);
        }
        buffer.pointAt(payload);
        boolean sent = deadline == Deadline.PASSED ? trySend(tag) == SendStatus.OK : send(tag, deadline);
        if (sent) {
            buffer.close();
        }
        return sent;
    }

    private Send beginGift(long tag, HeapBuffer gift) {
        payload.clear();
        send.begin(this, tag).gift = gift;
        return send;
    }

    private SendStatus countedRefusal() {
        SendStatus status = refusal();
        connection.counts.add(LinkMetric.BACK_PRESSURE, status == SendStatus.BACK_PRESSURED ? 1 : 0);
        return status;
    }

    private SendStatus refusal() {
        engine.requireOpen();
        if (isNobody()) {
            return SendStatus.OK;
        }
        return isAlive() && !isBarred() ? SendStatus.BACK_PRESSURED : SendStatus.PEER_LOST;
    }

    private void requireAlive() {
        if (!isAlive() || (isBarred() && !isNobody())) {
            context.requireOpen();
            throw culprit().lost();
        }
    }

    // A closed endpoint is not looked for here: its links have ended, which every send goes on to find.
    private void requireSendable(long tag) {
        if (isBarred()) {
            context.requireOpen();
        }
        MessageWriter.requireValidTag(tag);
        requireNoClaim();
    }

    @Override
    void requireNoClaim() {
        if (backlogClaim.isOpen() || (outbox.writer.hasClaim() && !isNobody())) {
            engine.requireOpen();
            throw writer.claimInTheWay();
        }
    }

    private boolean isInline(long length) {
        return length >= 0 && length <= outbox.maxInlineLength;
    }

    private void requireInline(long length) {
        if (!isInline(length)) {
            throw new IllegalArgumentException("A claim or a trySend takes 0 to " + outbox.maxInlineLength
                    + " bytes, not " + length + ". Use send or startSend, or raise casement.ring.size");
        }
    }
}
