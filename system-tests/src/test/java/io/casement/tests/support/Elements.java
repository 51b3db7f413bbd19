package io.casement.tests.support;

import static io.casement.tests.support.Payloads.buffer;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_DOUBLE;
import static java.lang.foreign.ValueLayout.JAVA_FLOAT;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.lang.foreign.ValueLayout.JAVA_SHORT;

import io.casement.Reduction;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.List;
import java.util.Random;

/** What each reduction means, written plainly and apart from the product, for each element type. */
public final class Elements {
    public static final List<ValueLayout> TYPES =
            List.of(JAVA_BYTE, JAVA_SHORT, JAVA_INT, JAVA_LONG, JAVA_FLOAT, JAVA_DOUBLE);

    private Elements() {}

    public static boolean makesSense(ValueLayout type, Reduction reduction) {
        boolean floating = type == JAVA_FLOAT || type == JAVA_DOUBLE;
        return !floating || !reduction.name().matches("BITWISE.*|LOGICAL.*");
    }

    /** Elements of every size and sign, a third of them zero. */
    public static MemorySegment random(ValueLayout type, int count, Random random) {
        MemorySegment elements = buffer(count * type.byteSize());
        for (int i = 0; i < count; i++) {
            long value = random.nextInt(3) == 0 ? 0 : random.nextLong() >> random.nextInt(Long.SIZE);
            set(elements, type, i, type == JAVA_FLOAT || type == JAVA_DOUBLE ? (Number) (value / 1e6) : (Number) value);
        }
        return elements;
    }

    public static MemorySegment combined(
            MemorySegment current, MemorySegment operands, ValueLayout type, Reduction reduction) {
        MemorySegment result = buffer(current.byteSize());
        for (int i = 0; i < current.byteSize() / type.byteSize(); i++) {
            Number a = (Number) type.varHandle().get(current, i * type.byteSize());
            Number b = (Number) type.varHandle().get(operands, i * type.byteSize());
            if (type == JAVA_FLOAT || type == JAVA_DOUBLE) {
                set(result, type, i, combine(a.doubleValue(), b.doubleValue(), reduction));
            } else {
                set(result, type, i, combine(a.longValue(), b.longValue(), reduction));
            }
        }
        return result;
    }

    private static double combine(double a, double b, Reduction reduction) {
        return switch (reduction) {
            case SUM -> a + b;
            case PRODUCT -> a * b;
            case MIN -> a < b ? a : b;
            case MAX -> a > b ? a : b;
            case REPLACE -> b;
            default -> a;
        };
    }

    private static long combine(long a, long b, Reduction reduction) {
        return switch (reduction) {
            case SUM -> a + b;
            case PRODUCT -> a * b;
            case MIN -> a < b ? a : b;
            case MAX -> a > b ? a : b;
            case BITWISE_AND -> a & b;
            case BITWISE_OR -> a | b;
            case BITWISE_XOR -> a ^ b;
            case LOGICAL_AND -> a != 0 && b != 0 ? 1 : 0;
            case LOGICAL_OR -> a != 0 || b != 0 ? 1 : 0;
            case LOGICAL_XOR -> (a != 0) != (b != 0) ? 1 : 0;
            case REPLACE -> b;
            case NO_OP -> a;
        };
    }

    private static void set(MemorySegment elements, ValueLayout type, long index, Number value) {
        switch (type) {
            case ValueLayout.OfByte layout -> elements.setAtIndex(layout, index, value.byteValue());
            case ValueLayout.OfShort layout -> elements.setAtIndex(layout, index, value.shortValue());
            case ValueLayout.OfInt layout -> elements.setAtIndex(layout, index, value.intValue());
            case ValueLayout.OfLong layout -> elements.setAtIndex(layout, index, value.longValue());
            case ValueLayout.OfFloat layout -> elements.setAtIndex(layout, index, value.floatValue());
            default -> elements.setAtIndex(JAVA_DOUBLE, index, value.doubleValue());
        }
    }
}
