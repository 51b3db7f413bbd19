/** Listening, dialling and proving the secret, on an endpoint's service thread. */
@NullMarked
package io.casement.fabric.net;

import org.jspecify.annotations.NullMarked;
