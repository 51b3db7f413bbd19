package io.casement.engine;

import static java.util.Objects.requireNonNull;

import io.casement.Completion;
import io.casement.Inbox;
import io.casement.reduce.Kernel;
import io.casement.shm.memory.Span;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The steps of one collective on one rank, and how far they have got. Sends and receives are started and left to run;
 * every other step first waits for all of those before it. Reused, so a warm collective allocates nothing.
 */
final class Schedule {
    /** What one unit of a progress call's budget allows a copy or a reduction to cover. */
    private static final long BYTES_PER_FRAME = 16 * 1024;

    private static final int SEND = 0;
    private static final int RECEIVE = 1;
    private static final int AWAIT = 2;
    private static final int COPY = 3;
    private static final int COMBINE = 4;

    /** What a send or a receive becomes if it ends as it starts. */
    private static final int DONE = 5;

    private final Engine engine;
    private final Membership group;
    private final List<Step> steps = new ArrayList<>();
    private Collective.Kind kind = Collective.Kind.BARRIER;
    private @Nullable Kernel kernel;
    private MemorySegment scratch = MemorySegment.NULL;
    private long tag;
    private int count;
    private int started;
    private int ended;

    private final class Step {
        private final Send send = new Send(engine);
        private final Receive receive = new Receive(engine);
        private int action;
        private int member;
        private MemorySegment from = MemorySegment.NULL;
        private MemorySegment to = MemorySegment.NULL;
        private long fromOffset;
        private long toOffset;
        private long length;

        /** Stores only what has changed, because the collector's write barrier costs more than the test. */
        @SuppressWarnings({"ReferenceEquality", "MemorySegmentReferenceEquality"})
        private void refer(MemorySegment source, MemorySegment target) {
            if (from != source) {
                from = source;
            }
            if (to != target) {
                to = target;
            }
        }
    }

    Schedule(Engine engine, Membership group) {
        this.engine = engine;
        this.group = group;
    }

    @SuppressWarnings("EnumOrdinal")
    void begin(Collective collective) {
        kind = collective.kind;
        kernel = collective.kernel;
        tag = (long) collective.root << Byte.SIZE | kind.ordinal();
    }

    /** At least this many bytes, of undefined contents, that last until the collective ends. */
    MemorySegment scratch(long bytes) {
        if (scratch.byteSize() < bytes) {
            try {
                scratch = Arena.ofAuto().allocate(bytes, Long.BYTES);
            } catch (OutOfMemoryError e) {
                throw new IllegalStateException(
                        "No room for the " + bytes + " bytes that this " + kind
                                + " works in. Raise -XX:MaxDirectMemorySize",
                        e);
            }
        }
        return scratch;
    }

    void send(int member, MemorySegment from, long offset, long length) {
        add(SEND, from, offset, MemorySegment.NULL, 0, length).member = member;
    }

    void receive(int member, MemorySegment to, long offset, long length) {
        add(RECEIVE, MemorySegment.NULL, 0, to, offset, length).member = member;
    }

    void await() {
        add(AWAIT, MemorySegment.NULL, 0, MemorySegment.NULL, 0, 0);
    }

    void copy(MemorySegment from, long fromOffset, MemorySegment to, long toOffset, long length) {
        add(COPY, from, fromOffset, to, toOffset, length);
    }

    void combine(MemorySegment from, long fromOffset, MemorySegment to, long toOffset, long length) {
        add(COMBINE, from, fromOffset, to, toOffset, length);
    }

    boolean isFinished() {
        return count == 0;
    }

    /**
     * Does what can be done now, or if it {@code spins}, after a moment for each message. Throws if a step fails, and must then
     * be abandoned.
     */
    int advance(boolean spins) {
        long budget = engine.progressLimit() * BYTES_PER_FRAME;
        int work = 0;
        while (started < count && budget > 0) {
            Step step = steps.get(started);
            if (step.action == SEND || step.action == RECEIVE) {
                start(step, spins);
            } else if (haveAllEnded()) {
                budget -= work(step, budget);
            } else {
                return work;
            }
            work++;
        }
        if (started == count && haveAllEnded()) {
            clear();
            work++;
        }
        return work;
    }

    /** Takes back whatever is in flight. */
    void abandon() {
        for (Step step : steps) {
            if (step.send.pending) {
                step.send.cancel();
            }
            if (step.receive.pending) {
                engine.matcher.abandon(step.receive);
            }
        }
        clear();
    }

    List<Integer> awaitedRanks() {
        return steps.stream()
                .filter(step -> step.send.pending || step.receive.pending)
                .map(step -> step.member)
                .distinct()
                .toList();
    }

    private Step add(int action, MemorySegment from, long fromOffset, MemorySegment to, long toOffset, long length) {
        if (count == steps.size()) {
            steps.add(new Step());
        }
        Step step = steps.get(count++);
        step.action = action;
        step.refer(from, to);
        step.fromOffset = fromOffset;
        step.toOffset = toOffset;
        step.length = length;
        return step;
    }

    // Each pair's messages come in order and each collective takes all of its own, so a receive needs no tag.
    private void start(Step step, boolean spins) {
        Route route = group.collectiveRoute(step.member);
        started++;
        if (step.action == SEND) {
            Span payload = step.send.payload.of(step.from, step.fromOffset, step.length);
            if (route.writer.hasRoom(tag, step.length)) {
                route.writer.write(tag, payload);
                step.action = DONE;
            } else {
                route.connection.outbox.submit(step.send.begin(route, tag));
            }
        } else {
            step.receive.into.of(step.to, step.toOffset, step.length);
            if (isNext(route, step.length, spins)) {
                route.takeNext(step.receive);
                step.action = DONE;
            } else {
                engine.matcher.post(step.receive.begin(route.context, route, Inbox.ANY_TAG));
            }
        }
    }

    /** Whether the very message that is expected is next in its ring. */
    private boolean isNext(Route from, long length, boolean spins) {
        return from.arrivals.isEmpty()
                && !from.isBarred()
                && engine.poller.awaitFrame(from.connection, spins) != null
                && from.isNext(tag, length)
                && from.connection.inflow.length() == length;
    }

    /** Does a piece of a local step, and gives its size. */
    private long work(Step step, long budget) {
        long length = Math.min(step.length, budget & -Long.BYTES);
        if (step.action == COPY) {
            MemorySegment.copy(step.from, step.fromOffset, step.to, step.toOffset, length);
        } else if (step.action == COMBINE) {
            requireNonNull(kernel).apply(step.from, step.fromOffset, step.to, step.toOffset, length);
        }
        step.fromOffset += length;
        step.toOffset += length;
        step.length -= length;
        if (step.length > 0) {
            return budget;
        }
        started++;
        return length;
    }

    private boolean haveAllEnded() {
        boolean all = true;
        for (int i = ended; i < started; i++) {
            all &= hasEnded(steps.get(i));
            ended = all ? i + 1 : ended;
        }
        return all;
    }

    private boolean hasEnded(Step step) {
        if (step.action > RECEIVE) {
            return true;
        }
        Operation operation = step.action == SEND ? step.send : step.receive;
        if (operation.pending) {
            return false;
        }
        if (operation.status() != Completion.Status.TOO_LONG) {
            operation.requireSuccess();
        }
        if (operation.tag != tag || operation.length != step.length) {
            throw new IllegalStateException("The members' calls do not match: rank " + group.rank() + " is in " + kind
                    + " and expects " + step.length + " bytes from rank " + step.member + ", which sent "
                    + operation.length + (operation.tag == tag ? "" : " for another collective or another root"));
        }
        return true;
    }

    private void clear() {
        for (int i = 0; i < count; i++) {
            Step step = steps.get(i);
            step.refer(MemorySegment.NULL, MemorySegment.NULL);
            step.send.payload.clear();
            step.receive.into.clear();
        }
        count = 0;
        started = 0;
        ended = 0;
    }
}
