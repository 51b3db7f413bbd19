package io.casement;

import io.casement.engine.LocalGroup;
import io.casement.engine.World;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * An ordered set of peers, with ranks, collectives and a space of tags of its own. As an {@link Inbox} it receives from
 * any member. For its endpoint's thread, and valid until it or the endpoint closes.
 *
 * <p>Every member must make the same collective calls in the same order, with lengths that agree. A group runs its
 * collectives one after another. Buffers must not overlap, except that {@code source} may be {@code into} itself.
 *
 * <p>When a member dies, every pending call in the group throws {@link PeerLostException} on every survivor, and so
 * does each later one that would wait. A member that closes the group fails only the calls that need it. A collective
 * that one member gives up, on a timeout, an interrupt or a mismatch, ends the group's collectives for all. In each
 * case the endpoint is still usable, and can form a new group.
 */
public sealed interface Group extends Inbox, AutoCloseable permits LocalGroup {
    /** No member. Sends to its peer do nothing, and receives from it give an empty message at once. */
    int NO_RANK = -1;

    /** The world, with {@link Settings#defaults()}. */
    static Group world() {
        return world(Settings.defaults());
    }

    /**
     * Joins the other processes that the launcher started, waiting up to a minute for them. With no launcher, a group
     * of one. It has an endpoint of its own, which closes with it. Any thread may call this, and becomes that
     * endpoint's.
     *
     * @throws IllegalStateException if this process has joined its launcher's job before
     */
    static Group world(Settings settings) {
        return World.join(settings);
    }

    /**
     * Forms a group of the endpoints with these names, ranked in this order. Each of them must make the same call.
     *
     * @throws WaitTimeoutException if one has not in time. Calling again carries on from there
     */
    static Group of(Endpoint endpoint, List<String> names, Duration timeout) {
        return LocalGroup.form(endpoint, names, timeout);
    }

    /** The endpoint through which this member takes part. That of a {@link #world()} closes with it. */
    Endpoint endpoint();

    /** This member's place in the group, from 0. */
    int rank();

    /** How many members the group was formed with, even if some have since gone. */
    int size();

    /**
     * A member, or {@link #NO_RANK}, for messages within this group. Not the object that {@code connect} gives. Valid
     * until the group closes.
     */
    Peer peer(int rank);

    /**
     * Limits how long each blocking collective waits here, before it throws {@link WaitTimeoutException}. By default
     * there is no limit. Groups made from this one inherit it.
     */
    void setTimeout(Duration timeout);

    /** A collective: the same members and ranks, with a new space of tags. */
    Group duplicate();

    /**
     * A collective: the members that give the same colour, ranked by key and then by their rank here.
     *
     * @return null if the colour is negative
     */
    @Nullable
    Group split(int colour, int key);

    /** A collective: the members that share memory with this one, in the order of their ranks here. */
    Group splitByHost();

    /** Returns once every member has called it. */
    void barrier();

    /** Copies the root's {@code data} into everyone else's. */
    void broadcast(int root, MemorySegment data);

    /** Combines everyone's {@code source}, element by element, into the root's {@code into}. Others' is ignored. */
    void reduce(int root, MemorySegment source, MemorySegment into, ValueLayout type, Reduction reduction);

    /** As {@link #reduce}, and everyone gets the same result. */
    void allReduce(MemorySegment source, MemorySegment into, ValueLayout type, Reduction reduction);

    /** Lays everyone's {@code source} in rank order in the root's {@code into}. Others' is ignored. */
    void gather(int root, MemorySegment source, MemorySegment into);

    /** Deals the root's {@code source} out in rank order. Others' is ignored. */
    void scatter(int root, MemorySegment source, MemorySegment into);

    /** As {@link #gather}, and everyone gets the result. */
    void allGather(MemorySegment source, MemorySegment into);

    /** Block <i>j</i> of rank <i>i</i>'s {@code source} becomes block <i>i</i> of rank <i>j</i>'s {@code into}. */
    void allToAll(MemorySegment source, MemorySegment into);

    /**
     * Starts a {@link #barrier}. A collective cannot be cancelled.
     *
     * @return a request of the endpoint's {@link CompletionQueue}
     */
    long startBarrier();

    /** Starts a {@link #broadcast}. The buffer belongs to the library until the request completes. */
    long startBroadcast(int root, MemorySegment data);

    /** Starts an {@link #allReduce}. The buffers belong to the library until the request completes. */
    long startAllReduce(MemorySegment source, MemorySegment into, ValueLayout type, Reduction reduction);

    /**
     * Leaves the group without waiting for the others. Cancels its receives that have not matched, and discards its
     * unreceived messages. Closing a {@link #world()} closes its endpoint, and may be done from any thread. Twice does
     * nothing.
     */
    @Override
    void close();
}
