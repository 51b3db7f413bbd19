package io.casement.engine;

import static java.util.Objects.requireNonNull;

import io.casement.Completion;
import io.casement.CompletionQueue;
import io.casement.shm.wait.Deadline;
import io.casement.util.Chain;
import io.casement.util.PollLimit;
import io.casement.util.Pool;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The pools of requests, and the completion queue. Completing links a request to the queue and collecting unlinks it,
 * so nothing is ever scanned and the cost is the same however many are outstanding.
 *
 * <p>A request is its operation's index in the low bits and a serial number above, which is how a stale one is known.
 */
public final class Requests implements CompletionQueue {
    private static final int INDEX_BITS = 24;
    private static final long SERIAL_FLAG = 1L << 38;

    final Pool<Send> sends;
    final Pool<Receive> receives;
    final Pool<Collective> collectives;
    final Pool<WindowRequest> windowRequests;

    private final Engine engine;
    private final int limit;
    private final List<Operation> operations = new ArrayList<>();

    private final Chain<Operation> completed = new Chain<>();
    private int outstanding;
    private long collected;
    /** Starts at random, so that another endpoint's request is not taken for one of these. */
    private long serial = new SplittableRandom().nextLong(SERIAL_FLAG);
    /** Not yet back in its pool, because the user is still reading it. */
    private @Nullable Operation lastCollected;

    Requests(Engine engine) {
        this.engine = engine;
        limit = engine.settings.requestLimit();
        sends = new Pool<>(() -> new Send(engine));
        receives = new Pool<>(() -> new Receive(engine));
        collectives = new Pool<>(() -> new Collective(engine));
        windowRequests = new Pool<>(() -> new WindowRequest(engine));
    }

    @Override
    public long setContext(long request, Object context) {
        try (var _ = engine.guard.enter()) {
            engine.requireOpen();
            find(request).context = context;
            return request;
        }
    }

    @Override
    public int available() {
        return limit - outstanding;
    }

    @Override
    public int poll(Consumer<Completion> handler) {
        return poll(handler, engine.settings.reclaimLimit());
    }

    @Override
    public int poll(Consumer<Completion> handler, int entryLimit) {
        return poll(handler, entryLimit, Duration.ZERO);
    }

    @Override
    public int poll(Consumer<Completion> handler, int entryLimit, Duration timeout) {
        try (var _ = engine.guard.enter()) {
            requireNonNull(handler);
            PollLimit.requireValid(entryLimit);
            long deadline = beginWait(timeout);
            int work;
            do {
                work = engine.progress();
            } while (completed.isEmpty() && engine.idle(work, deadline));
            return collectReady(handler, entryLimit);
        }
    }

    int collectReady(Consumer<Completion> handler, int entryLimit) {
        int count = 0;
        for (Operation next; count < entryLimit && (next = completed.first()) != null; count++) {
            handler.accept(collect(next));
        }
        return count;
    }

    @Override
    public @Nullable Completion test(long request) {
        try (var _ = engine.guard.enter()) {
            engine.requireOutsideHandler();
            Operation operation = find(request);
            if (operation.pending) {
                engine.progress();
            }
            return operation.pending ? null : collect(operation);
        }
    }

    @Override
    public Completion await(long request) {
        return requireNonNull(await(request, Deadline.NEVER));
    }

    @Override
    public @Nullable Completion await(long request, Duration timeout) {
        return await(request, Deadline.after(timeout));
    }

    @Override
    public int awaitAny(long... requests) {
        return awaitAny(requests, Deadline.NEVER);
    }

    @Override
    public int awaitAny(long[] requests, Duration timeout) {
        return awaitAny(requests, Deadline.after(timeout));
    }

    @Override
    public void awaitAll(long... requests) {
        awaitAll(requests, Deadline.NEVER);
    }

    @Override
    public boolean awaitAll(long[] requests, Duration timeout) {
        return awaitAll(requests, Deadline.after(timeout));
    }

    @Override
    public boolean cancel(long request) {
        try (var _ = engine.guard.enter()) {
            engine.requireOutsideHandler();
            Operation operation = find(request);
            return operation.pending && operation.cancel();
        }
    }

    /** An operation from one of the pools, counted as a request. The caller must see that it ends. */
    <T extends Operation> T start(Pool<T> pool) {
        requireRoom();
        T operation = pool.take();
        if (operation.index < 0) {
            operation.index = operations.size();
            operations.add(operation);
        }
        operation.request = ((++serial % SERIAL_FLAG + SERIAL_FLAG) << INDEX_BITS) | operation.index;

        outstanding++;
        return operation;
    }

    void requireRoom() {
        engine.requireOpen();
        if (outstanding == limit) {
            throw new IllegalStateException(limit + " requests have been started and not collected, which is the"
                    + " casement.request.limit. Collect some from the completion queue first");
        }
    }

    int outstanding() {
        return outstanding;
    }

    long collected() {
        return collected;
    }

    boolean hasCompleted() {
        return !completed.isEmpty();
    }

    void onCompleted(Operation operation) {
        completed.add(operation.completedNode);
    }

    private long beginWait(Duration timeout) {
        engine.requireOutsideHandler();
        engine.beginWait();
        return Deadline.after(timeout);
    }

    private @Nullable Completion await(long request, long deadline) {
        try (var _ = engine.guard.enter()) {
            engine.requireOutsideHandler();
            Operation operation = find(request);
            if (!engine.await(operation, deadline)) {
                return null;
            }
            RuntimeException error = failureOf(collect(operation));
            if (error != null) {
                throw error;
            }
            return operation;
        }
    }

    private int awaitAny(long[] requests, long deadline) {
        try (var _ = engine.guard.enter()) {
            engine.requireOutsideHandler();
            engine.beginWait();
            while (true) {
                boolean any = false;
                for (int i = 0; i < requests.length; i++) {
                    if (requests[i] != NO_REQUEST && !find(requests[i]).pending) {
                        return i;
                    }
                    any |= requests[i] != NO_REQUEST;
                }
                if (!any || !awaitAnotherCompletion(deadline)) {
                    return -1;
                }
            }
        }
    }

    private boolean awaitAnotherCompletion(long deadline) {
        int before = completed.size();
        int work;
        do {
            work = engine.progress();
        } while (completed.size() == before && engine.idle(work, deadline));
        return completed.size() > before;
    }

    private boolean awaitAll(long[] requests, long deadline) {
        try (var _ = engine.guard.enter()) {
            engine.requireOutsideHandler();
            for (long request : requests) {
                if (request != NO_REQUEST && !engine.await(find(request), deadline)) {
                    return false;
                }
            }
            RuntimeException first = null;
            for (long request : requests) {
                if (request != NO_REQUEST) {
                    Operation operation = collect(find(request));
                    first = first == null ? failureOf(operation) : first;
                }
            }
            if (first != null) {
                throw first;
            }
            return true;
        }
    }

    private static @Nullable RuntimeException failureOf(Operation operation) {
        return operation.status() == Completion.Status.CANCELLED ? null : operation.error();
    }

    private Operation find(long request) {
        int index = (int) (request & ((1 << INDEX_BITS) - 1));
        Operation operation = index < operations.size() ? operations.get(index) : null;
        if (operation == null
                || operation.request != request
                || !(operation.pending || operation.completedNode.isLinked())) {
            throw new IllegalStateException("The request " + request + " is stale: its result has been collected, or it"
                    + " was not started on the endpoint " + engine.name());
        }
        return operation;
    }

    private Operation collect(Operation operation) {
        // A close from another thread may have turned what it received into zeros.
        engine.requireOpen();
        operation.completedNode.unlink();

        outstanding--;
        collected++;
        if (lastCollected != null) {
            lastCollected.context = null;
            lastCollected.recycle();
        }
        lastCollected = operation;
        return operation;
    }
}
