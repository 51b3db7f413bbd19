/** Pipes over libfabric's reliable datagram endpoints, by tagged send and receive alone. */
@NullMarked
package io.casement.fabric.ofi;

import org.jspecify.annotations.NullMarked;
