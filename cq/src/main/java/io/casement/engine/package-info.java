/**
 * The progress engine behind an endpoint. Not public API.
 *
 * <p>A message goes from {@link SendingRoute} through {@link Outbox} into a link, and from the link through {@link
 * Inflow} to a posted {@link Receive}, to the {@link Dispatcher} of a poll, or else into the {@link UnexpectedQueue}.
 *
 * <p>Everything here belongs to the endpoint's one thread unless it says otherwise. On the hot paths a reference field
 * is stored only when it changes, because the collector's write barrier costs more than the test.
 */
@NullMarked
package io.casement.engine;

import org.jspecify.annotations.NullMarked;
