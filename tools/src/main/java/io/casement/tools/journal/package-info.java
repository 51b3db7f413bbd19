/** {@code casement record}, {@code replay} and {@code dump}. */
@NullMarked
package io.casement.tools.journal;

import org.jspecify.annotations.NullMarked;
