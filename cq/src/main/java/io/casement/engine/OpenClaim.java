package io.casement.engine;

import static java.util.Objects.requireNonNull;

import io.casement.Claim;
import io.casement.shm.memory.MappedBuffer;
import java.lang.foreign.MemorySegment;
import org.agrona.MutableDirectBuffer;
import org.jspecify.annotations.Nullable;

/** A connection's one claim: room in its ring, or in its backlog if a handler found the ring full. */
public final class OpenClaim implements Claim {
    private final Connection connection;
    private @Nullable Route route;
    private @Nullable MappedBuffer room;
    private long tag;
    private boolean open;
    private boolean inBacklog;

    OpenClaim(Connection connection) {
        this.connection = connection;
    }

    @Override
    public MutableDirectBuffer buffer() {
        return room();
    }

    @Override
    public MemorySegment segment() {
        return room().segment(true);
    }

    @Override
    public void commit() {
        MappedBuffer claimed = room();
        publish(claimed, claimed.capacity());
    }

    @Override
    public void commit(long length) {
        MappedBuffer claimed = room();
        if (length < 0 || length > claimed.capacity()) {
            throw new IllegalArgumentException(
                    "Cannot commit " + length + " bytes of a claim of " + claimed.capacity());
        }
        publish(claimed, (int) length);
    }

    @Override
    public void close() {
        if (open && !connection.engine.isClosed()) {
            if (inBacklog) {
                connection.engine.blocks.give(room());
            } else {
                connection.link.abort();
            }
            afterEnding();
        }
        open = false;
    }

    boolean isOpen() {
        return open;
    }

    @SuppressWarnings("ReferenceEquality")
    void open(Route to, long messageTag, MappedBuffer claimed, boolean backlogged) {
        if (route != to || room != claimed) {
            route = to;
            room = claimed;
        }
        tag = messageTag;
        inBacklog = backlogged;
        open = true;
    }

    MappedBuffer room() {
        MappedBuffer claimed = room;
        if (!open || claimed == null) {
            throw new IllegalStateException("No claim is open to " + connection.link.peerName()
                    + ": the last one has been committed or closed");
        }
        return claimed;
    }

    private void publish(MappedBuffer claimed, int length) {
        open = false;
        Outbox outbox = connection.outbox;
        if (inBacklog) {
            outbox.backlog.add(outbox.backlog.of(requireNonNull(route), tag, claimed, length));
        } else {
            outbox.commit(requireNonNull(route), tag, length);
        }
        afterEnding();
        connection.engine.requireOpen();
    }

    // The release of a lost link waits for its claim.
    private void afterEnding() {
        if (connection.isLost()) {
            connection.engine.poller.activate(connection);
        }
    }
}
