/** Unchecked access to memory. Never exported, not even to the other modules. */
@NullMarked
package io.casement.shm.raw;

import org.jspecify.annotations.NullMarked;
