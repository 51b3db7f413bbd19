package io.casement.inline;

import io.casement.Claim;
import io.casement.shm.memory.MappedBuffer;
import io.casement.shm.memory.Span;
import io.casement.shm.ring.RingWriter;
import io.casement.shm.wait.ThreadGuard;
import java.lang.foreign.MemorySegment;
import org.agrona.MutableDirectBuffer;

/**
 * The way of every inline message into a ring, for a peer or a topic, whether claimed or copied. Its owner asks {@link
 * #hasRoom}, finds out why only if that is false, and then calls {@link #claim} or {@link #write}.
 *
 * <p>Fields are copied to locals before any store, as the JIT loads them again after each fence, and a CPU that does not
 * speculate past stores then waits for each such load in turn.
 */
public final class MessageWriter implements Claim {
    private final ThreadGuard guard;
    private final RingWriter ring;
    private final MappedBuffer payload;
    private final Tally sent;
    private final String destination;
    private final Runnable onAttention;

    /** Tells this writer's claim from that of another which shares the ring. */
    private int type = -1;

    private long maxLength = -1;

    /**
     * The writer has no room until it is {@linkplain #enable enabled}.
     *
     * @param onAttention runs after a message if the ring's status asks: it wakes readers, or throws if closed
     */
    public MessageWriter(ThreadGuard guard, RingWriter ring, Tally sent, String destination, Runnable onAttention) {
        this.guard = guard;
        this.ring = ring;
        this.sent = sent;
        this.destination = destination;
        this.onAttention = onAttention;
        payload = ring.payload();
    }

    public void enable(int recordType, int longest) {
        type = recordType;
        maxLength = longest;
    }

    /** Makes {@link #hasRoom} false from now on. A claim that is open may still be committed. */
    public void disable() {
        maxLength = -1;
    }

    /** True if the arguments are valid, and nothing at all stands in the way of such a message. */
    public boolean hasRoom(long tag, long length) {
        return (tag | length) >= 0 && length <= maxLength && ring.hasRoom((int) length);
    }

    public Claim claim(long tag, long length) {
        ring.claim(type, tag, (int) length);
        return this;
    }

    public void write(long tag, Span bytes) {
        RingWriter target = ring;
        Tally tally = sent;
        int length = (int) bytes.length();
        target.write(type, tag, bytes);
        afterPublishing(target, tally, length);
    }

    /** This writer, as the claim that is open. */
    public Claim currentClaim() {
        claimed();
        return this;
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
        RingWriter target = ring;
        Tally tally = sent;
        int ownType = type;
        try (var _ = guard.enter()) {
            if (!target.hasClaim(ownType)) {
                throw noClaim();
            }
            afterPublishing(target, tally, target.commit());
        }
    }

    @Override
    public void commit(long length) {
        try (var _ = guard.enter()) {
            ring.shorten(requireWithin(claimed(), length));
            commit();
        }
    }

    @Override
    public void close() {
        try (var _ = guard.enter()) {
            if (ring.hasClaim(type)) {
                ring.abort();
            }
        }
    }

    /** Checks the length that is to be committed of a claim. */
    public static int requireWithin(MappedBuffer claimed, long length) {
        if (length < 0 || length > claimed.capacity()) {
            throw new IllegalArgumentException(
                    "Cannot commit " + length + " bytes of a claim of " + claimed.capacity());
        }
        return (int) length;
    }

    /** For a call that needs a claim, when there is none. */
    public IllegalStateException noClaim() {
        return new IllegalStateException("No claim is open to " + destination
                + ": the last one has been committed or closed" + guard.describeHandOver());
    }

    /** For a send, when there is a claim. */
    public IllegalStateException claimInTheWay() {
        return new IllegalStateException(
                "A claim to " + destination + " is open. Commit or close it first" + guard.describeHandOver());
    }

    public static void requireValidTag(long tag) {
        if (tag < 0) {
            throw new IllegalArgumentException("The tag " + tag + " is negative. A message needs a tag of 0 or more");
        }
    }

    private MappedBuffer claimed() {
        if (!ring.hasClaim(type)) {
            throw noClaim();
        }
        return payload;
    }

    private void afterPublishing(RingWriter target, Tally tally, int length) {
        tally.add(length);
        if (target.needsAttention()) {
            onAttention.run();
        }
    }
}
