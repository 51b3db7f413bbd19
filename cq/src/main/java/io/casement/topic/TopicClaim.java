package io.casement.topic;

import io.casement.Claim;
import io.casement.shm.memory.MappedBuffer;
import java.lang.foreign.MemorySegment;
import org.agrona.MutableDirectBuffer;

/** A publisher's one claim. */
public final class TopicClaim implements Claim {
    private final LocalPublisher publisher;
    private long tag;
    private boolean open;

    TopicClaim(LocalPublisher publisher) {
        this.publisher = publisher;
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
        commit(room().capacity());
    }

    @Override
    public void commit(long length) {
        int claimed = room().capacity();
        if (length < 0 || length > claimed) {
            throw new IllegalArgumentException("Cannot commit " + length + " bytes of a claim of " + claimed);
        }
        open = false;
        publisher.commit(tag, (int) length);
    }

    @Override
    public void close() {
        if (open) {
            open = false;
            publisher.abort();
        }
    }

    boolean isOpen() {
        return open;
    }

    Claim open(long messageTag) {
        tag = messageTag;
        open = true;
        return this;
    }

    MappedBuffer room() {
        if (!open) {
            throw new IllegalStateException(
                    "No claim is open to " + publisher.topic() + ": the last one has been committed or closed");
        }
        return publisher.room();
    }
}
