/** A small trading system, as separate processes. {@code docs/topics.md} says how to run it. */
@NullMarked
package io.casement.trading;

import org.jspecify.annotations.NullMarked;
