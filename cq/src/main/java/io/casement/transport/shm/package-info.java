/** The transport between endpoints that share a domain's folder. */
@NullMarked
package io.casement.transport.shm;

import org.jspecify.annotations.NullMarked;
