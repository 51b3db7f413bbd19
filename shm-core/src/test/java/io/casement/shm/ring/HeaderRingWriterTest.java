package io.casement.shm.ring;

import static io.casement.shm.ring.RecordLayout.LINE;
import static io.casement.shm.ring.RecordLayout.OPEN;
import static io.casement.shm.ring.RecordLayout.QUIET;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.casement.shm.memory.CorruptFileException;
import io.casement.shm.memory.MappedBuffer;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** When a writer has room, what its status word tells it, and which lines it touches ahead of its records. */
class HeaderRingWriterTest {
    private static final int CAPACITY = 4096;
    private static final int STATUS = HeaderRingLayout.bytes(CAPACITY);
    private static final int ONE_LINE = LINE - RecordLayout.PAYLOAD_OFFSET;

    private final ModelRing ring = new ModelRing(CAPACITY, 0);
    private final HeaderRingWriter writer = ring.writer;

    @Test
    void hasRoomOnlyForWhatEndsBeforeItsAllowance() {
        assertThat(writer.hasRoom(0)).isFalse();
        assertThat(writer.reserve(0)).isEqualTo(CAPACITY);
        writer.allow(2 * LINE);

        assertThat(writer.hasRoom(ONE_LINE)).isTrue();
        assertThat(writer.hasRoom(ONE_LINE + 1)).isFalse();
        assertThat(writer.size()).isEqualTo(CAPACITY);
    }

    @Test
    void fillsAllButOneLineAndWrapsOnlyIfTheRecordFitsBeforeTheReader() {
        fill();
        assertThat(writer.unreadBytes()).isEqualTo(CAPACITY - LINE);
        readAndReport();
        assertThat(writer.reserve(0)).isZero();
        assertThat(writer.awaitsWrap()).isFalse();

        readAndReport();
        assertThat(writer.reserve(0)).isEqualTo(2 * LINE);
        assertThat(writer.awaitsWrap()).isTrue();
        ring.write(0);
        assertThat(writer.awaitsWrap()).isFalse();
        assertThat(writer.reserve(0)).isZero();
    }

    @Test
    void aNewWriterAwaitsNoWrap() {
        assertThat(writer.awaitsWrap()).isFalse();
    }

    @Test
    void stopsAskingForRoomOnceItHasSome() {
        fill();
        ring.drain();
        ring.write(0);
        ring.roomCalls = 0;
        ring.drain();

        assertThat(ring.roomCalls).isZero();
    }

    /** The reader has been seen at 128, and the writer is at 4032. */
    @ParameterizedTest
    @ValueSource(longs = {64, 200, CAPACITY})
    void refusesAHeadThatGoesBackIsMisalignedOrPassesTheWriter(long head) {
        fill();
        readAndReport();
        readAndReport();
        assertThat(writer.reserve(2 * LINE)).isZero();
        ring.memory.putLong(CAPACITY + HeaderRingLayout.HEAD_OFFSET, head);

        assertThatThrownBy(() -> writer.reserve(0))
                .isInstanceOf(CorruptFileException.class)
                .hasMessageContaining("its reader is at %d and its writer at %d", head, CAPACITY - LINE);
    }

    @Test
    void aClaimBlocksTheRingAndItsViewEndsWithIt() {
        writer.allow(writer.reserve(0));
        for (Runnable ending : List.<Runnable>of(writer::abort, writer::commit)) {
            MappedBuffer view = writer.claim(7, 0, 10);
            assertThat(view).isSameAs(writer.payload());
            assertThat(List.of(writer.hasClaim(), writer.hasClaim(7))).containsOnly(true);
            assertThat(List.of(writer.hasClaim(8), writer.hasRoom(0))).containsOnly(false);

            ending.run();
            assertThat(List.of(writer.hasClaim(), writer.hasClaim(7))).containsOnly(false);
            assertThat(writer.hasRoom(0)).isTrue();
            assertThat(view.capacity()).isZero();
        }
    }

    @ParameterizedTest
    @ValueSource(longs = {0, QUIET, OPEN, OPEN | QUIET, OPEN | 1 << 20})
    void obeysItsStatusWord(long status) {
        writer.allow(writer.reserve(0));
        ring.memory.putLong(STATUS, status);

        assertThat(writer.hasRoom(0)).isEqualTo(status >= OPEN);
        assertThat(writer.needsAttention()).isEqualTo(status < OPEN || status == (OPEN | QUIET));
    }

    @Test
    void aClosedMappingReadsAsAClosedRing() {
        writer.allow(writer.reserve(0));
        ring.memory.close();

        assertThat(writer.hasRoom(0)).isFalse();
        assertThat(writer.needsAttention()).isTrue();
    }

    @Test
    void zeroesTheNextHeaderAndSixteenMoreIfItsAllowanceCoversThem() {
        leaveOldRecords();
        writer.allow(17 * LINE);
        ring.write(0);
        assertThat(zeroedLines()).containsExactly(1);

        writer.allow(18 * LINE);
        ring.write(0);
        assertThat(zeroedLines()).isEqualTo(lines(2, 18));
        writer.allow(writer.reserve(0));
        ring.write(0);
        assertThat(zeroedLines()).isEqualTo(lines(3, 18));
    }

    @Test
    void prefetchesInStepsAsManyLinesAsTheLastRecordHadWithinItsAllowance() {
        leaveOldRecords();
        ring.write(19 * LINE);
        writer.prefetchPayload();
        assertThat(zeroedLines()).isEqualTo(lines(20, 36));
        writer.allow(19 * LINE);
        writer.prefetchPayload();
        assertThat(zeroedLines()).isEqualTo(lines(20, 38));
        writer.allow(writer.reserve(0));
        writer.prefetchPayload();
        writer.prefetchPayload();
        assertThat(zeroedLines()).isEqualTo(lines(20, 40));
    }

    @Test
    void prefetchesAHeaderOnceForEachRecord() {
        int word = LINE + RecordLayout.WORD_OFFSET;
        leaveOldRecords();
        ring.write(0);
        writer.prefetchHeader();
        assertThat(ring.memory.getLong(word)).isZero();

        ring.memory.putLong(word, 1);
        writer.prefetchHeader();
        assertThat(ring.memory.getLong(word)).isOne();
    }

    private void fill() {
        for (int line = 1; line < CAPACITY / LINE; line++) {
            assertThat(ring.write(0)).isTrue();
        }
        assertThat(writer.reserve(0)).isZero();
    }

    private void readAndReport() {
        ring.readOne();
        ring.reader.idle();
    }

    private void leaveOldRecords() {
        ring.memory.segment(LINE, CAPACITY - LINE, true).fill((byte) 1);
    }

    private List<Integer> zeroedLines() {
        return IntStream.range(0, CAPACITY / LINE)
                .filter(line -> ring.memory.getLong(line * LINE) == 0)
                .boxed()
                .toList();
    }

    private static List<Integer> lines(int first, int last) {
        return IntStream.rangeClosed(first, last).boxed().toList();
    }
}
