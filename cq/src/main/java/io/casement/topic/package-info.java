/** Topics: a publisher and its subscribers around one {@link io.casement.shm.log.LogLayout log}. */
@NullMarked
package io.casement.topic;

import org.jspecify.annotations.NullMarked;
