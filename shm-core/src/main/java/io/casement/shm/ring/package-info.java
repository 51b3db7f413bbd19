/** The two single-writer, single-reader rings that carry each direction of a link. */
@NullMarked
package io.casement.shm.ring;

import org.jspecify.annotations.NullMarked;
