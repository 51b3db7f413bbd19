package io.casement.shm.memory;

import org.agrona.AsciiEncoding;
import org.agrona.AsciiNumberFormatException;
import org.agrona.DirectBuffer;
import org.agrona.MutableDirectBuffer;

/** Decimal numbers in a buffer, read and written without allocating. */
final class AsciiNumbers {
    private AsciiNumbers() {}

    static long parse(DirectBuffer buffer, int index, int length, boolean signed) {
        boolean negative = signed && length > 0 && buffer.getByte(index) == '-';
        int first = negative ? 1 : 0;
        if (length <= first) {
            throw new AsciiNumberFormatException("No digits at index " + index);
        }
        try {
            // Summed as a negative number, so that Long.MIN_VALUE fits.
            long value = 0;
            for (int i = first; i < length; i++) {
                int digit = AsciiEncoding.getDigit(index + i, buffer.getByte(index + i));
                value = Math.subtractExact(Math.multiplyExact(value, 10), digit);
            }
            return negative ? value : Math.negateExact(value);
        } catch (ArithmeticException overflow) {
            throw new AsciiNumberFormatException("The number at index " + index + " is too large for a long");
        }
    }

    static int toInt(long value) {
        if (value != (int) value) {
            throw new AsciiNumberFormatException(value + " is too large for an int");
        }
        return (int) value;
    }

    static int length(long value) {
        int length = value < 0 ? 2 : 1;
        for (long rest = value / 10; rest != 0; rest /= 10) {
            length++;
        }
        return length;
    }

    /** Fills exactly {@code length} bytes, with leading zeros if there are more than the value needs. */
    static void write(MutableDirectBuffer buffer, int index, int length, long value) {
        buffer.boundsCheck(index, length);
        long rest = value;
        for (int i = length - 1; i >= 0; i--, rest /= 10) {
            buffer.putByte(index + i, (byte) ('0' + Math.abs(rest % 10)));
        }
        if (value < 0) {
            buffer.putByte(index, (byte) '-');
        }
    }
}
