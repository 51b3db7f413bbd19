/** Windows between hosts: an origin sends headers, and the owner's process applies them on its behalf. */
@NullMarked
package io.casement.window.remote;

import org.jspecify.annotations.NullMarked;
