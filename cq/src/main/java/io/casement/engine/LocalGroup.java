package io.casement.engine;

import static java.util.Objects.requireNonNull;

import io.casement.Endpoint;
import io.casement.Group;
import io.casement.Peer;
import io.casement.Reduction;
import io.casement.WaitTimeoutException;
import io.casement.engine.Collective.Kind;
import io.casement.monitor.EndpointMetric;
import io.casement.reduce.Kernel;
import io.casement.shm.memory.Span;
import io.casement.shm.wait.Deadline;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The public face of a {@link Membership}. It checks arguments, so that a bad call is refused before anything is sent.
 */
public final class LocalGroup extends AbstractInbox implements Group {
    private static final MemorySegment NONE = MemorySegment.NULL;

    private final Endpoint endpoint;
    private final Membership members;
    private final boolean ownsEndpoint;
    private final Collective blocking;

    private @Nullable Route nobody;
    private long timeoutNanos = Deadline.NEVER;

    LocalGroup(Endpoint endpoint, Membership members, boolean ownsEndpoint) {
        super(Engine.of(endpoint), members.messages);
        this.endpoint = endpoint;
        this.members = members;
        this.ownsEndpoint = ownsEndpoint;
        blocking = new Collective(engine);
    }

    public static Group form(Endpoint endpoint, List<String> names, Duration timeout) {
        Engine engine = Engine.of(endpoint);
        try (var _ = engine.guard.enter()) {
            return new LocalGroup(endpoint, engine.groups.form(List.copyOf(names), timeout), false);
        }
    }

    @Override
    public Endpoint endpoint() {
        return endpoint;
    }

    @Override
    public int rank() {
        return members.rank();
    }

    @Override
    public int size() {
        return members.size();
    }

    @Override
    public Peer peer(int rank) {
        if (rank != NO_RANK) {
            return members.messageRoute(requireRank(rank));
        }
        try (var _ = guard.enter()) {
            if (nobody == null) {
                nobody = Route.toNobody(members.messageRoute(rank()).connection);
            }
            return nobody;
        }
    }

    @Override
    public void setTimeout(Duration timeout) {
        try (var _ = guard.enter()) {
            timeoutNanos = Math.max(TimeUnit.NANOSECONDS.convert(timeout), 0);
        }
    }

    @Override
    public Group duplicate() {
        return requireNonNull(split(0, 0));
    }

    @Override
    public @Nullable Group split(int colour, int key) {
        try (var _ = guard.enter()) {
            requireUsable();
            record Wish(int rank, int colour, int key, int contextId) {}
            Membership part = engine.groups.newGroup();
            boolean formed = false;
            try {
                IntStream.range(0, size()).forEach(rank -> part.expect(connectionOf(rank)));
                int[] all = new int[3 * size()];
                allGather(MemorySegment.ofArray(new int[] {colour, key, part.messages.id}), MemorySegment.ofArray(all));
                if (colour < 0) {
                    barrier();
                    return null;
                }
                List<Wish> wishes = IntStream.range(0, size())
                        .mapToObj(rank -> new Wish(rank, all[3 * rank], all[3 * rank + 1], all[3 * rank + 2]))
                        .filter(wish -> wish.colour == colour)
                        .sorted(Comparator.comparingInt(Wish::key))
                        .toList();
                part.settle(
                        wishes.stream().map(wish -> connectionOf(wish.rank)).toList(),
                        wishes.stream().mapToInt(Wish::contextId).toArray());
                // Whoever gets past this knows that the others can tell it if they have not.
                barrier();
                LocalGroup group = new LocalGroup(endpoint, part, false);
                group.timeoutNanos = timeoutNanos;
                formed = true;
                return group;
            } finally {
                if (!formed) {
                    part.close();
                }
            }
        }
    }

    @Override
    public Group splitByHost() {
        int firstNeighbour = IntStream.range(0, size())
                .filter(rank -> connectionOf(rank).link.sharesMemory())
                .findFirst()
                .orElse(rank());
        return requireNonNull(split(firstNeighbour, 0));
    }

    @Override
    public void barrier() {
        run(Kind.BARRIER, 0, NONE, NONE, null);
    }

    @Override
    public void broadcast(int root, MemorySegment data) {
        Span.requireAccess(data, requireRank(root) != rank());
        run(Kind.BROADCAST, root, NONE, data, null);
    }

    @Override
    public void reduce(int root, MemorySegment source, MemorySegment into, ValueLayout type, Reduction reduction) {
        requireBuffers(source, into, requireRank(root) == rank() ? 1 : 0);
        run(Kind.REDUCE, root, source, root == rank() ? into : NONE, kernel(source, type, reduction));
    }

    @Override
    public void allReduce(MemorySegment source, MemorySegment into, ValueLayout type, Reduction reduction) {
        requireBuffers(source, into, 1);
        run(Kind.ALL_REDUCE, 0, source, into, kernel(source, type, reduction));
    }

    @Override
    public void gather(int root, MemorySegment source, MemorySegment into) {
        requireBuffers(source, into, requireRank(root) == rank() ? size() : 0);
        run(Kind.GATHER, root, source, root == rank() ? into : NONE, null);
    }

    @Override
    public void scatter(int root, MemorySegment source, MemorySegment into) {
        Span.requireAccess(into, true);
        if (requireRank(root) == rank()) {
            Span.requireAccess(source, false);
            requireLength("source", source, size() * into.byteSize());
        }
        run(Kind.SCATTER, root, root == rank() ? source : NONE, into, null);
    }

    @Override
    public void allGather(MemorySegment source, MemorySegment into) {
        requireBuffers(source, into, size());
        run(Kind.ALL_GATHER, 0, source, into, null);
    }

    @Override
    public void allToAll(MemorySegment source, MemorySegment into) {
        requireBuffers(source, into, 1);
        if (source.byteSize() % size() != 0) {
            throw new IllegalArgumentException(
                    "Cannot divide " + source.byteSize() + " bytes into a block for each of " + size() + " ranks");
        }
        run(Kind.ALL_TO_ALL, 0, source, into, null);
    }

    @Override
    public long startBarrier() {
        return start(Kind.BARRIER, 0, NONE, NONE, null);
    }

    @Override
    public long startBroadcast(int root, MemorySegment data) {
        Span.requireAccess(data, requireRank(root) != rank());
        return start(Kind.BROADCAST, root, NONE, data, null);
    }

    @Override
    public long startAllReduce(MemorySegment source, MemorySegment into, ValueLayout type, Reduction reduction) {
        requireBuffers(source, into, 1);
        return start(Kind.ALL_REDUCE, 0, source, into, kernel(source, type, reduction));
    }

    @Override
    public void close() {
        if (ownsEndpoint) {
            endpoint.close();
        } else if (!engine.isClosed()) {
            try (var _ = guard.enter()) {
                engine.requireOutsideHandler();
                members.close();
            }
        }
    }

    @Override
    public String toString() {
        return "rank " + rank() + " of " + size();
    }

    @Override
    @Nullable
    Route wantedSource() {
        return null;
    }

    Route libraryRoute(int rank) {
        return members.collectiveRoute(rank);
    }

    private long start(Kind kind, int root, MemorySegment source, MemorySegment into, @Nullable Kernel kernel) {
        try (var _ = guard.enter()) {
            requireUsable();
            Collective collective = engine.requests.start(engine.requests.collectives);
            members.queue.submit(collective.begin(kind, root, source, into, kernel), false);
            return collective.request;
        }
    }

    private void run(Kind kind, int root, MemorySegment source, MemorySegment into, @Nullable Kernel kernel) {
        try (var _ = guard.enter()) {
            requireUsable();
            members.requireNoClaim();
            engine.counts.startTiming(EndpointMetric.SYNC_NANOS);
            try {
                if (engine.poller.hasOtherWork()) {
                    engine.progress();
                }
                members.queue.submit(blocking.begin(kind, root, source, into, kernel), true);
                if (blocking.pending && !engine.await(blocking, Deadline.afterNanos(timeoutNanos))) {
                    throw new WaitTimeoutException("Rank " + rank() + " gave up " + kind + " after "
                            + TimeUnit.NANOSECONDS.toMillis(timeoutNanos) + " ms, waiting for the ranks "
                            + members.queue.awaitedRanks() + ". This group's collectives have ended");
                }
            } finally {
                engine.counts.stopTiming();
                if (blocking.pending) {
                    members.queue.giveUp();
                }
            }
            engine.requireOpen();
            blocking.requireSuccess();
        }
    }

    private Connection connectionOf(int rank) {
        return members.messageRoute(rank).connection;
    }

    private void requireUsable() {
        engine.requireOutsideHandler();
        context.requireOpen();
    }

    private int requireRank(int rank) {
        if (rank < 0 || rank >= size()) {
            throw new IllegalArgumentException("There is no rank " + rank + " in a group of " + size());
        }
        return rank;
    }

    /** {@code into} must be {@code multiple} times as long as {@code source}, or is not used if that is 0. */
    private void requireBuffers(MemorySegment source, MemorySegment into, int multiple) {
        Span.requireAccess(source, false);
        if (multiple > 0) {
            Span.requireAccess(into, true);
            requireLength("into", into, multiple * source.byteSize());
        }
    }

    private void requireLength(String role, MemorySegment buffer, long length) {
        if (buffer.byteSize() != length) {
            throw new IllegalArgumentException("In a group of " + size() + ", this call's '" + role + "' must have "
                    + length + " bytes, and has " + buffer.byteSize());
        }
    }

    private static Kernel kernel(MemorySegment source, ValueLayout type, Reduction reduction) {
        if (reduction == Reduction.REPLACE || reduction == Reduction.NO_OP) {
            throw new IllegalArgumentException(reduction + " is for windows, and means nothing in a collective");
        }
        Kernel kernel = Kernel.of(type, reduction);
        kernel.requireWholeElements(source.byteSize());
        return kernel;
    }
}
