package io.casement;

/**
 * How two elements combine. Elements are {@code byte}, {@code short}, {@code int}, {@code long}, {@code float} or
 * {@code double}, in native byte order. Integers are signed and wrap. The bitwise and logical reductions take integers
 * only.
 */
public enum Reduction {
    /** Adds. */
    SUM,
    /** Multiplies. */
    PRODUCT,
    /** As {@link Math#min}: NaN if either is. */
    MIN,
    /** As {@link Math#max}: NaN if either is. */
    MAX,
    /** As {@code &}. */
    BITWISE_AND,
    /** As {@code |}. */
    BITWISE_OR,
    /** As {@code ^}. */
    BITWISE_XOR,
    /** Like the other logical reductions, takes anything but zero as true, and gives 1 or 0. */
    LOGICAL_AND,
    /** 1 if either is not zero. */
    LOGICAL_OR,
    /** 1 if exactly one is not zero. */
    LOGICAL_XOR,
    /** Stores the operand. For windows only. */
    REPLACE,
    /** Changes nothing, which makes a fetch an atomic read. For windows only. */
    NO_OP
}
