/** A journal's files, and all that knows of Chronicle. */
@NullMarked
package io.casement.journal.store;

import org.jspecify.annotations.NullMarked;
