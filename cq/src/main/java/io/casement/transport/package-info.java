/** What the engine asks of whatever carries its frames. Not public API. */
@NullMarked
package io.casement.transport;

import org.jspecify.annotations.NullMarked;
