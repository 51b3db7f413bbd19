/** The way in to the fabric module. */
@NullMarked
package io.casement.fabric;

import org.jspecify.annotations.NullMarked;
