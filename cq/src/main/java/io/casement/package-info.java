/**
 * Tagged messages between processes. Start at {@link io.casement.Endpoint}.
 *
 * <p>An endpoint, and everything that comes from it, is for one thread at a time; only {@link
 * io.casement.Endpoint#close} may be called from any. All exceptions are unchecked. Every call that waits throws {@link
 * io.casement.WaitInterruptedException} on an interrupt, and {@link io.casement.PeerLostException} if the peer that it
 * waits for closes or dies.
 */
@NullMarked
package io.casement;

import org.jspecify.annotations.NullMarked;
