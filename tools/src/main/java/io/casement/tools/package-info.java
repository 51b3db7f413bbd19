/** The {@code casement} command. Its flags are supported; its classes are not public API. */
@NullMarked
package io.casement.tools;

import org.jspecify.annotations.NullMarked;
