/** Windows on one host: a file that every origin maps. Not public API. */
@NullMarked
package io.casement.window.local;

import org.jspecify.annotations.NullMarked;
