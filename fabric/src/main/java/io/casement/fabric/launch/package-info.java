/** The protocols through which other programs' launchers introduce ranks: PMI-1 and PMIx. */
@NullMarked
package io.casement.fabric.launch;

import org.jspecify.annotations.NullMarked;
