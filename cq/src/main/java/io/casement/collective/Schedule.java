package io.casement.collective;

import static java.util.Objects.requireNonNull;

import io.casement.Completion;
import io.casement.Inbox;
import io.casement.connection.Channel;
import io.casement.connection.Send;
import io.casement.match.Receive;
import io.casement.peer.Messaging;
import io.casement.reduce.Kernel;
import io.casement.request.Operation;
import io.casement.shm.memory.Span;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import org.agrona.BitUtil;

/**
 * The steps of one collective on one rank, and how far they have got. Sends and receives are started and left to run. A
 * local step first waits for the receives before it, and an await for the sends too. Reused, so a warm collective
 * allocates nothing, and one that repeats the last needs no planning.
 */
final class Schedule {
    /** What one unit of a progress call's budget allows a copy or a reduction to cover. */
    private static final long BYTES_PER_FRAME = 16 * 1024;

    private static final int SEND = 0;
    private static final int RECEIVE = 1;
    private static final int AWAIT = 2;
    private static final int COPY = 3;
    private static final int COMBINE = 4;
    private static final int UNIFY_NANS = 5;

    /** The plan of a larger collective is not kept, since it would keep the caller's buffers from being collected. */
    private static final long MAX_KEPT_BYTES = 4096;

    private final Messaging messaging;
    private final CollectiveGroup group;
    private final List<Step> steps = new ArrayList<>();
    /** The arguments that the steps are for. */
    private final Collective planned = new Collective();

    private final MemorySegment[] scratch = {MemorySegment.NULL, MemorySegment.NULL};
    private long tag;
    private boolean isPlanned;
    private int count;
    private int started;
    private int ended;

    /** How much of the local step at {@link #started} has been done. */
    private long bytesDone;

    private final class Step {
        private final Send send = new Send(messaging.blocks);
        private final Receive receive = new Receive(messaging.matcher);
        private int action;
        private int member;

        /** Whether its send or its receive was started as an operation, whose outcome has to be checked. */
        private boolean isInFlight;

        private MemorySegment from = MemorySegment.NULL;
        private MemorySegment to = MemorySegment.NULL;
        private long fromOffset;
        private long toOffset;
        private long length;
    }

    Schedule(Messaging messaging, CollectiveGroup group) {
        this.messaging = messaging;
        this.group = group;
    }

    /** Starts a collective. Returns true if it has the steps of the last, and false if they must now be added. */
    @SuppressWarnings("EnumOrdinal")
    boolean begin(Collective collective) {
        if (isPlanned && planned.isSameAs(collective)) {
            return true;
        }
        clear();
        planned.copyFrom(collective);
        tag = (long) collective.root << Byte.SIZE | collective.kind.ordinal();
        isPlanned = true;
        return false;
    }

    /** Returns at least this many bytes, of undefined contents, that last until the collective ends. */
    MemorySegment scratch(long bytes) {
        return scratch(0, bytes);
    }

    /** As {@link #scratch(long)}, but other bytes. */
    MemorySegment spare(long bytes) {
        return scratch(1, bytes);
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
        if (!isSame(from, fromOffset, to, toOffset)) {
            add(COPY, from, fromOffset, to, toOffset, length);
        }
    }

    /** {@code from} is the left operand, and {@code to} is the right one and the result. */
    void combine(MemorySegment from, long fromOffset, MemorySegment to, long toOffset, long length) {
        add(COMBINE, from, fromOffset, to, toOffset, length);
    }

    /** The reducer must be a kernel of floating-point numbers. */
    void unifyNaNs(MemorySegment elements, long length) {
        add(UNIFY_NANS, MemorySegment.NULL, 0, elements, 0, length);
    }

    /** Returns true if two places are the same byte, as when a collective is in place. */
    static boolean isSame(MemorySegment one, long oneOffset, MemorySegment other, long otherOffset) {
        return one.address() + oneOffset == other.address() + otherOffset
                && one.isNative() == other.isNative()
                && (one.isNative()
                        || one.equals(other)
                        || one.asOverlappingSlice(other).isPresent());
    }

    /**
     * Runs the steps that can run now, and returns the work done. With {@code spins}, it polls a moment for each
     * message. Throws if a step fails, and must then be abandoned.
     */
    int advance(boolean spins) {
        long budget = messaging.state.progressLimit * BYTES_PER_FRAME;
        int work = 0;
        while (started < count && budget > 0) {
            Step step = steps.get(started);
            if (step.action == SEND || step.action == RECEIVE) {
                start(step, spins);
            } else if (haveEnded(step.action == AWAIT)) {
                budget -= work(step, budget);
            } else {
                return work;
            }
            work++;
        }
        return work;
    }

    /** If every step has ended, makes ready for the next collective and returns true. */
    boolean tryFinish() {
        if (started < count || !haveEnded(true)) {
            return false;
        }
        started = 0;
        ended = 0;
        if (planned.source.byteSize() + planned.into.byteSize() > MAX_KEPT_BYTES) {
            clear();
        }
        return true;
    }

    /** Cancels the sends and receives in flight. A send may stay pending, so no collective may follow. */
    void abandon() {
        for (Step step : steps) {
            if (step.send.pending) {
                step.send.abandon();
            }
            if (step.receive.pending) {
                messaging.matcher.abandon(step.receive);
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

    private MemorySegment scratch(int which, long bytes) {
        if (scratch[which].byteSize() < bytes) {
            try {
                scratch[which] = Arena.ofAuto().allocate(bytes, BitUtil.CACHE_LINE_LENGTH);
            } catch (OutOfMemoryError e) {
                throw new IllegalStateException(
                        "No room for the " + bytes + " bytes that this " + planned.kind
                                + " works in. Raise -XX:MaxDirectMemorySize",
                        e);
            }
        }
        return scratch[which];
    }

    private Step add(int action, MemorySegment from, long fromOffset, MemorySegment to, long toOffset, long length) {
        if (count == steps.size()) {
            steps.add(new Step());
        }
        Step step = steps.get(count++);
        step.action = action;
        step.isInFlight = false;
        step.from = from;
        step.to = to;
        step.fromOffset = fromOffset;
        step.toOffset = toOffset;
        step.length = length;
        return step;
    }

    // Each pair's messages come in order and each collective takes all of its own, so a receive needs no tag.
    private void start(Step step, boolean spins) {
        Channel channel = group.collectiveChannel(step.member);
        started++;
        step.isInFlight = true;
        if (step.action == SEND) {
            Span payload = step.send.payload.of(step.from, step.fromOffset, step.length);
            if (channel.writer.hasRoom(tag, step.length)) {
                channel.writer.write(tag, payload);
                endAtOnce(step);
            } else {
                step.send.begin(channel, tag).mayDefer = true;
                channel.connection.sendQueue.submit(step.send);
            }
        } else {
            step.receive.into.of(step.to, step.toOffset, step.length);
            if (tryTakeFromRing(channel, step, spins)) {
                endAtOnce(step);
            } else {
                messaging.matcher.post(step.receive.begin(channel.context, channel, Inbox.ANY_TAG));
            }
        }
    }

    private void endAtOnce(Step step) {
        step.isInFlight = false;
        ended += ended == started - 1 ? 1 : 0;
    }

    /** Returns false unless exactly the expected message was next in its ring. */
    private boolean tryTakeFromRing(Channel from, Step step, boolean spins) {
        return from.unexpected.isEmpty()
                && !from.isRevoked()
                && messaging.poller.findFrame(from.receiver, spins) != null
                && from.receiver.tryTake(from.receiver.peek(), from, tag, step.length, step.receive);
    }

    /** Does a piece of a local step, and returns its size. */
    private long work(Step step, long budget) {
        long length = step.length - bytesDone;
        if (length > budget) {
            long unit =
                    step.action == COPY ? 1 : requireNonNull(planned.reducer).elementBytes();
            length = Math.max(budget / unit, 1) * unit;
        }
        long from = step.fromOffset + bytesDone;
        long to = step.toOffset + bytesDone;
        if (step.action == COPY) {
            MemorySegment.copy(step.from, from, step.to, to, length);
        } else if (step.action == COMBINE) {
            requireNonNull(planned.reducer).combine(step.from, from, step.to, to, length);
        } else if (step.action == UNIFY_NANS) {
            ((Kernel) requireNonNull(planned.reducer)).unifyNaNs(step.to, to, length);
        }
        bytesDone += length;
        if (bytesDone < step.length) {
            return budget;
        }
        bytesDone = 0;
        started++;
        return length;
    }

    /** Returns true if the receives that have been started have ended, and if asked the sends too. */
    private boolean haveEnded(boolean sendsToo) {
        boolean all = true;
        boolean awaited = true;
        for (int i = ended; i < started; i++) {
            Step step = steps.get(i);
            boolean hasEnded = hasEnded(step);
            all &= hasEnded;
            awaited &= hasEnded || (step.action == SEND && !sendsToo);
            ended = all ? i + 1 : ended;
        }
        return awaited;
    }

    private boolean hasEnded(Step step) {
        if (!step.isInFlight) {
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
            throw new IllegalStateException("The members' calls do not match: rank " + group.rank() + " is in "
                    + planned.kind
                    + " and expects " + step.length + " bytes from rank " + step.member + ", which sent "
                    + operation.length + (operation.tag == tag ? "" : " for another collective or another root"));
        }
        return true;
    }

    private void clear() {
        for (int i = 0; i < count; i++) {
            Step step = steps.get(i);
            step.from = MemorySegment.NULL;
            step.to = MemorySegment.NULL;
            step.send.payload.clear();
            step.receive.into.clear();
        }
        planned.dropBuffers();
        isPlanned = false;
        count = 0;
        started = 0;
        ended = 0;
        bytesDone = 0;
    }
}
