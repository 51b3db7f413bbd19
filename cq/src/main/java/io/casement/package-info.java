/**
 * Tagged messages between processes. Start at {@link io.casement.Endpoint}.
 *
 * <h2>Threads</h2>
 *
 * <p>An endpoint, and everything that comes from it, is for one thread at a time: <i>its endpoint's thread</i>. That
 * includes static methods that take an endpoint or a peer. Another thread may take over, if the hand-over orders the
 * two as a lock or a queue does. A call that overlaps another thread's throws {@link IllegalStateException}, which
 * names both threads, before it has changed anything. Calls that only read a name, a count or a state are not checked.
 * A {@code close} that any thread may call says
 * so. Settings, records, enums and exceptions are safe for any thread.
 *
 * <h2>How long a result lasts</h2>
 *
 * <p>Strings, numbers, records and peers may be kept for ever. Whatever has a {@code close} lasts until that is called
 * or its endpoint closes. Envelopes, messages, claims and completions are reused, and each type says how soon.
 *
 * <h2>Waiting</h2>
 *
 * <p>A {@code try...} or {@code test} call does not wait, but for the round trip of a try to lock on another host.
 * A {@code start...} call gives a request of the {@link
 * io.casement.CompletionQueue}. When a {@link java.time.Duration} runs out, a call that moves data says so in its
 * result, and one that opens or locks something throws {@link io.casement.WaitTimeoutException}.
 *
 * <p>All exceptions are unchecked. Every call that waits throws {@link io.casement.WaitInterruptedException} on an
 * interrupt, and {@link io.casement.PeerLostException} if the peer that it waits for closes or dies.
 */
@NullMarked
package io.casement;

import org.jspecify.annotations.NullMarked;
