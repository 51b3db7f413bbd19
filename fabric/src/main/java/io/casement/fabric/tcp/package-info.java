/** Pipes over plain sockets. */
@NullMarked
package io.casement.fabric.tcp;

import org.jspecify.annotations.NullMarked;
