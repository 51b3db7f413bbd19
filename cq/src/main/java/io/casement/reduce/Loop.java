package io.casement.reduce;

import java.lang.foreign.MemorySegment;

/** Combines a run of elements into another. */
interface Loop {
    /** Works from the start, and gives how many bytes it did: fewer than asked if the rest is too short for it. */
    long apply(MemorySegment operands, long operandOffset, MemorySegment target, long targetOffset, long bytes);
}
