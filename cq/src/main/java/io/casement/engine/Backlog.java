package io.casement.engine;

import io.casement.Completion;
import io.casement.monitor.Incident;
import io.casement.shm.memory.MappedBuffer;
import io.casement.shm.memory.Span;
import io.casement.util.Pool;
import org.agrona.CloseHelper;

/**
 * The sends to one peer that handlers made and that could not go at once. A handler cannot wait, so they are copied and
 * left in the outbox's queue. At half the limit {@code poll} holds back that peer's messages, so that a peer that does
 * not read its replies is pushed back and the limit is seldom met. But not if that peer is congested too, or each would
 * wait for the other for ever.
 */
final class Backlog {
    private final Connection connection;
    private final Engine engine;
    private final long limit;
    private final Pool<Send> sends;
    private long bytes;
    private boolean warned;

    Backlog(Connection connection) {
        this.connection = connection;
        engine = connection.engine;
        limit = engine.settings.queueLimit();
        sends = new Pool<>(() -> new Send(connection.engine));
    }

    boolean isCongested() {
        return bytes >= limit >> 1;
    }

    boolean holdsBack() {
        return isCongested() && !connection.link.isPeerCongested();
    }

    /** Memory for a payload that is to be added. Throws if the backlog is full. */
    MappedBuffer reserve(long length) {
        requireRoom(length);
        return engine.blocks.take((int) length);
    }

    /** A send of a copy of a payload, which the caller may adjust and must pass to {@link #add}. */
    Send copyOf(Route route, long tag, Span payload) {
        payload.requireAccess(false);
        MappedBuffer copy = reserve(payload.length());
        payload.copyTo(0, copy, copy.capacity());
        return of(route, tag, copy, copy.capacity());
    }

    /** A send of the start of memory from {@link #reserve}. */
    Send of(Route route, long tag, MappedBuffer copy, int length) {
        Send send = sends.take();
        send.payload.of(copy, 0, length);
        send.copy = copy;
        return send.begin(route, tag);
    }

    Send ofGift(Route route, long tag, HeapBuffer gift) {
        requireRoom(0);
        Send send = sends.take().begin(route, tag);
        send.gift = gift.move();
        return send;
    }

    /** A send that owns a buffer until another host has all of it. The heap bounds these, and not the limit. */
    Send ofCargo(Route route, long tag, HeapBuffer buffer) {
        Send send = sends.take();
        send.cargo = buffer.move();
        send.cargo.pointAt(send.payload);
        engine.heap.countLent(send.payload.length());
        return send.begin(route, tag);
    }

    void add(Send send) {
        send.backlogged = true;
        count(send, 1);
        noteThread();

        connection.outbox.submit(send);
    }

    /** Frees a send that has ended, one way or another. */
    void remove(Send send) {
        count(send, -1);
        if (send.status() != Completion.Status.OK && !warned && !connection.link.isBroken()) {
            warned = true;
            engine.incidents.report(Incident.ERROR, "Sends were still in the backlog, and are lost: " + send.error());
        }
        CloseHelper.close(send.gift);
        if (send.cargo != null) {
            engine.heap.countLent(-send.length);
            send.cargo.close();
            send.cargo = null;
        }
        sends.give(send);
    }

    @SuppressWarnings("ReferenceEquality")
    void noteThread() {
        if (bytes > 0 && engine.backlogThread != Thread.currentThread()) {
            engine.backlogThread = Thread.currentThread();
        }
    }

    private void requireRoom(long length) {
        if (bytes >= limit || length > limit) {
            throw new IllegalStateException("Cannot send " + length + " bytes to " + connection.link.peerName()
                    + " from a handler: its backlog holds " + bytes + " bytes, and casement.queue.limit is " + limit
                    + ". Use trySend or startSend, and defer the message if there is no room");
        }
    }

    private void count(Send send, int sign) {
        long change = sign * (Frames.HEADER_CHARGE + send.length);
        boolean wasCongested = isCongested();
        bytes += send.cargo == null ? change : (long) sign * Frames.HEADER_CHARGE;
        if (isCongested() != wasCongested) {
            connection.link.setCongested(!wasCongested);
            connection.inPlace.askEachTime();
        }
        engine.roster.countBacklog(change);
    }
}
