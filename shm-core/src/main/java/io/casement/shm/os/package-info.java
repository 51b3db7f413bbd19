/** The calls into Linux. */
@NullMarked
package io.casement.shm.os;

import org.jspecify.annotations.NullMarked;
