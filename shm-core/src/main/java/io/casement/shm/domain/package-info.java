/** A domain's folder and the files in it: how they are laid out, published, found alive or dead, and removed. */
@NullMarked
package io.casement.shm.domain;

import org.jspecify.annotations.NullMarked;
