/** Native memory, and the views through which the other modules reach it. Unchecked access ends here. */
@NullMarked
package io.casement.shm.memory;

import org.jspecify.annotations.NullMarked;
