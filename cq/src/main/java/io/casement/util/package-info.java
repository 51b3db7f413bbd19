/** Collections that allocate nothing once warm. Not public API. */
@NullMarked
package io.casement.util;

import org.jspecify.annotations.NullMarked;
