/** One-sided operations on other processes' memory. Start at {@link io.casement.window.Window}. */
@NullMarked
package io.casement.window;

import org.jspecify.annotations.NullMarked;
