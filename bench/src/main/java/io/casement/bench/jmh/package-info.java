/** What each call costs one thread, with nothing crossing between CPUs. Run by {@code bench/jmh}. */
@NullMarked
package io.casement.bench.jmh;

import org.jspecify.annotations.NullMarked;
