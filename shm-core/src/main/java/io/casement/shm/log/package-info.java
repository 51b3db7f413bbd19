/** A topic's log: one writer, any number of readers, and no reader that the writer has to know of to write. */
@NullMarked
package io.casement.shm.log;

import org.jspecify.annotations.NullMarked;
