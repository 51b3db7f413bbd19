/** {@code casement stat}. */
@NullMarked
package io.casement.tools.stat;

import org.jspecify.annotations.NullMarked;
