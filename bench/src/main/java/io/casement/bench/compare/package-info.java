/**
 * {@code bench/compare}. Each {@link Contender} is a {@link Pair} of processes that sleep until it is their turn, and a
 * {@link Tournament} gives them short turns in rotation.
 */
@NullMarked
package io.casement.bench.compare;

import org.jspecify.annotations.NullMarked;
