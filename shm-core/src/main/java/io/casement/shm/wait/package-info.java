/** Waiting without a timer thread: deadlines, the doorbell, and the steps from spinning to sleep. */
@NullMarked
package io.casement.shm.wait;

import org.jspecify.annotations.NullMarked;
