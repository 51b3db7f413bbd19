package io.casement;

/**
 * How two elements combine. Elements are {@code byte}, {@code short}, {@code int}, {@code long}, {@code float} or
 * {@code double}, in native byte order. Integers are signed and wrap. The bitwise and logical reductions take integers
 * only.
 */
public enum Reduction {
    SUM,
    PRODUCT,
    /** As {@link Math#min}: NaN if either is. */
    MIN,
    /** As {@link Math#max}: NaN if either is. */
    MAX,
    BITWISE_AND,
    BITWISE_OR,
    BITWISE_XOR,
    /** Like the other logical reductions, takes anything but zero as true, and gives 1 or 0. */
    LOGICAL_AND,
    LOGICAL_OR,
    LOGICAL_XOR,
    /** Stores the operand. For windows only. */
    REPLACE,
    /** Changes nothing, which makes a fetch an atomic read. For windows only. */
    NO_OP
}
