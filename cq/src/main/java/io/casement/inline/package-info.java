/** What links and topics share in carrying a message inside a ring. */
@NullMarked
package io.casement.inline;

import org.jspecify.annotations.NullMarked;
