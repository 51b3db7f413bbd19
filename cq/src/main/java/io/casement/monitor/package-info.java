/**
 * What can be seen of an endpoint from outside: its counters and its rare events. Not public API.
 *
 * <p>The endpoint's thread counts in fields of its own, and the background thread copies them to the endpoint's file.
 * So no message pays for a shared store, and a reader of the file touches no line that a message does.
 */
@NullMarked
package io.casement.monitor;

import org.jspecify.annotations.NullMarked;
