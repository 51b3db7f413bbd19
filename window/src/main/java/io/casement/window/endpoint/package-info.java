/** The windows that an endpoint has open, and those of its groups, wherever their memory is. */
@NullMarked
package io.casement.window.endpoint;

import org.jspecify.annotations.NullMarked;
