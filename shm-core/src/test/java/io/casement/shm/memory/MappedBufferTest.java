package io.casement.shm.memory;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.List;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class MappedBufferTest {
    private final Mapping memory = Mapping.anonymous(4096);
    private final MappedBuffer buffer = new MappedBuffer(memory, 128, 64);

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void laysOutPrimitivesAsAByteBufferDoes(boolean bigEndian) {
        ByteOrder order = bigEndian ? ByteOrder.BIG_ENDIAN : ByteOrder.LITTLE_ENDIAN;
        buffer.putLong(1, -2, order);
        buffer.putInt(9, 3, order);
        buffer.putShort(13, (short) -4, order);
        buffer.putChar(15, 'é', order);
        buffer.putFloat(17, 1.5f, order);
        buffer.putDouble(21, -2.5, order);

        ByteBuffer expected = ByteBuffer.allocate(64).order(order).put((byte) 0);
        expected.putLong(-2)
                .putInt(3)
                .putShort((short) -4)
                .putChar('é')
                .putFloat(1.5f)
                .putDouble(-2.5);
        assertThat(buffer.segment(false).toArray(JAVA_BYTE)).isEqualTo(expected.array());
        assertThat(List.<Object>of(
                        buffer.getLong(1, order),
                        buffer.getInt(9, order),
                        buffer.getShort(13, order),
                        buffer.getChar(15, order),
                        buffer.getFloat(17, order),
                        buffer.getDouble(21, order)))
                .containsExactly(-2L, 3, (short) -4, 'é', 1.5f, -2.5);
    }

    @Property(seed = "3")
    void writesAndParsesDecimalNumbers(@ForAll long value) {
        int length = buffer.putLongAscii(3, value);
        assertThat(buffer.getStringWithoutLengthAscii(3, length)).isEqualTo(Long.toString(value));
        assertThat(buffer.parseLongAscii(3, length)).isEqualTo(value);
    }

    @Test
    void padsNumbersAndRefusesThoseThatDoNotFit() {
        buffer.putNaturalPaddedIntAscii(0, 5, 42);
        assertThat(buffer.putNaturalIntAsciiFromEnd(789, 8)).isEqualTo(5);
        assertThat(buffer.getStringWithoutLengthAscii(0, 8)).isEqualTo("00042789");
        assertThatThrownBy(() -> buffer.putNaturalPaddedIntAscii(0, 1, 42)).isInstanceOf(NumberFormatException.class);
        buffer.putStringWithoutLengthAscii(0, "2147483648");
        assertThatThrownBy(() -> buffer.parseIntAscii(0, 10)).isInstanceOf(NumberFormatException.class);
        assertThatThrownBy(() -> buffer.parseLongAscii(9, 3)).isInstanceOf(NumberFormatException.class);
    }

    @Test
    void carriesStringsAndByteBuffers() {
        assertThat(buffer.putStringUtf8(0, "größe")).isEqualTo(11);
        assertThat(buffer.getStringUtf8(0)).isEqualTo("größe");
        assertThat(buffer.putStringAscii(16, "größe")).isEqualTo(9);
        StringBuilder text = new StringBuilder();
        buffer.getStringAscii(16, text);
        assertThat(text).hasToString("gr??e");

        ByteBuffer bytes = ByteBuffer.allocateDirect(8).position(2);
        buffer.getBytes(20, bytes, 5);
        assertThat(bytes.position()).isEqualTo(7);
        buffer.putBytes(40, bytes, 2, 5);
        assertThat(buffer.getStringWithoutLengthAscii(40, 5)).isEqualTo("gr??e");
    }

    @Test
    void refusesWhatIsOutOfBoundsOrClosed() {
        MemorySegment segment = buffer.segment(true);
        for (int index : new int[] {-1, 57, Integer.MAX_VALUE}) {
            assertThatThrownBy(() -> buffer.putLong(index, 1)).isInstanceOf(IndexOutOfBoundsException.class);
        }
        memory.putLong(128, 7);
        memory.close();

        assertThatThrownBy(() -> buffer.getLong(0)).isInstanceOf(IllegalStateException.class);
        assertThatThrownBy(() -> segment.get(JAVA_LONG, 0)).isInstanceOf(IllegalStateException.class);
        assertThat(memory.getLong(128)).as("an unchecked reader sees zeros").isZero();
    }
}
