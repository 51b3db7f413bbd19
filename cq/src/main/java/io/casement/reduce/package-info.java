/** The arithmetic of reductions, shared by collectives and windows. Not public API. */
@NullMarked
package io.casement.reduce;

import org.jspecify.annotations.NullMarked;
