/** {@code casement info}. */
@NullMarked
package io.casement.tools.info;

import org.jspecify.annotations.NullMarked;
