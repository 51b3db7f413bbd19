/** {@code casement doctor}. */
@NullMarked
package io.casement.tools.doctor;

import org.jspecify.annotations.NullMarked;
