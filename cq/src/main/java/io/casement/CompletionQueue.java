package io.casement;

import io.casement.engine.Requests;
import java.time.Duration;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Where an endpoint's non-blocking operations complete. For its endpoint's thread.
 *
 * <p>A <i>request</i> is the {@code long} that a {@code start...} call returns. It is valid until its result has been
 * collected, once, by {@link #test}, {@link #await}, {@link #awaitAll} or {@link #poll}; after that, using it throws
 * {@link IllegalStateException}. The queue cannot overflow, because a request holds its entry from the start: with
 * {@link Settings#requestLimit()} uncollected, starting another throws.
 *
 * <p>A returned {@link Completion} lasts until the next one is collected. A {@link MessageHandler} may call only {@link
 * #setContext} and {@link #available}.
 */
public sealed interface CompletionQueue permits Requests {
    /** Never a request. {@link #awaitAny} and {@link #awaitAll} pass over it. */
    long NO_REQUEST = 0;

    /** Sets what {@link Completion#context()} will give. Returns the request. */
    long setContext(long request, Object context);

    /** How many more requests can be started now. */
    int available();

    /** Polls for as many entries as {@link Settings#reclaimLimit()}. */
    int poll(Consumer<Completion> handler);

    /**
     * Makes progress, then collects up to {@code limit} entries in the order that they completed, failures included.
     * Never waits. The handler may make any call.
     *
     * @return how many it collected
     */
    int poll(Consumer<Completion> handler, int limit);

    /** As {@link #poll(Consumer, int)}, but waits up to {@code timeout} for the first entry. */
    int poll(Consumer<Completion> handler, int limit, Duration timeout);

    /**
     * Makes progress, then collects the request or gives null. Reports a failure in the entry, and does not throw it.
     */
    @Nullable
    Completion test(long request);

    /** Waits for the request and collects it. Throws its {@link Completion#error()}, unless it was cancelled. */
    Completion await(long request);

    /** As {@link #await(long)}, but gives null and leaves the request running if it does not complete in time. */
    @Nullable
    Completion await(long request, Duration timeout);

    /**
     * Waits until one of the requests has completed, and leaves it to be collected.
     *
     * @return its index, or -1 if every element is {@link #NO_REQUEST}
     */
    int awaitAny(long... requests);

    /** As {@link #awaitAny(long...)}, but also gives -1 if none completes in time. */
    int awaitAny(long[] requests, Duration timeout);

    /** Waits for all of the requests and collects them all. Then throws the first error, as {@link #await} would. */
    void awaitAll(long... requests);

    /** As {@link #awaitAll(long...)}, but gives false and collects none if they do not all complete in time. */
    boolean awaitAll(long[] requests, Duration timeout);

    /**
     * Cancels a receive that has not matched, or a send that its receiver has not got. Either way the request must
     * still be collected.
     *
     * @return true if it has now completed as cancelled, having moved no message; false if it is too late
     */
    boolean cancel(long request);
}
