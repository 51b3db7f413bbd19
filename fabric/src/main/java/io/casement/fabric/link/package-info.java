/** One link between hosts: its frames, credits and heartbeats, over any ordered pipe of bytes. */
@NullMarked
package io.casement.fabric.link;

import org.jspecify.annotations.NullMarked;
