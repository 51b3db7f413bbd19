package io.casement.engine;

import static java.util.Objects.requireNonNull;

import io.casement.Claim;
import io.casement.inline.MessageWriter;
import io.casement.shm.memory.MappedBuffer;
import java.lang.foreign.MemorySegment;
import org.agrona.MutableDirectBuffer;
import org.jspecify.annotations.Nullable;

/** A claim in private memory, for a handler that found the ring full. Committing it adds a send to the backlog. */
public final class BacklogClaim implements Claim {
    private final Engine engine;
    private final Backlog backlog;
    private @Nullable Route route;
    private @Nullable MappedBuffer block;
    private long tag;

    BacklogClaim(Engine engine, Backlog backlog) {
        this.engine = engine;
        this.backlog = backlog;
    }

    @Override
    public MutableDirectBuffer buffer() {
        return claimed();
    }

    @Override
    public MemorySegment segment() {
        return claimed().segment(true);
    }

    @Override
    public void commit() {
        commit(claimed().capacity());
    }

    @Override
    public void commit(long length) {
        try (var _ = engine.guard.enter()) {
            MappedBuffer claimed = claimed();
            int committed = MessageWriter.requireWithin(claimed, length);
            block = null;
            backlog.add(backlog.of(requireNonNull(route), tag, claimed, committed));
            engine.requireOpen();
        }
    }

    @Override
    public void close() {
        try (var _ = engine.guard.enter()) {
            if (block != null && !engine.isClosed()) {
                engine.blocks.give(block);
            }
            block = null;
        }
    }

    boolean isOpen() {
        return block != null;
    }

    Claim open(Route to, long messageTag, long length) {
        block = backlog.reserve(length);
        route = to;
        tag = messageTag;
        return this;
    }

    private MappedBuffer claimed() {
        if (block == null) {
            throw requireNonNull(route).writer.noClaim();
        }
        return block;
    }
}
