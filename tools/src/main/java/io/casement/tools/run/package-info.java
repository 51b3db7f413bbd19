/** {@code casement run}: starts the ranks of a job on this host. */
@NullMarked
package io.casement.tools.run;

import org.jspecify.annotations.NullMarked;
