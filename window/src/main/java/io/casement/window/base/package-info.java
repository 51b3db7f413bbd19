/** What windows on this host and on others have in common: the checks on each call. */
@NullMarked
package io.casement.window.base;

import org.jspecify.annotations.NullMarked;
