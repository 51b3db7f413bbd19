package io.casement.shm.ring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.casement.shm.memory.CorruptFileException;
import io.casement.shm.memory.MappedBuffer;
import io.casement.shm.memory.Mapping;
import io.casement.shm.memory.Span;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.LongStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import org.agrona.concurrent.ringbuffer.OneToOneRingBuffer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class HeaderRingTest {
    private static final int CAPACITY = HeaderRingLayout.MIN_CAPACITY;
    private static final int MAX = HeaderRingLayout.maxPayload(CAPACITY);

    /** A ring, and a list of what should be in it. Payloads are never zero, so stale bytes would pass for a header. */
    private static final class Model {
        final Mapping memory = Mapping.anonymous(HeaderRingLayout.bytes(CAPACITY));
        final ArrayDeque<Integer> lengths = new ArrayDeque<>();
        final HeaderRingWriter writer;
        final HeaderRingReader reader;
        long written;
        long read;
        int roomCalls;

        Model(long start) {
            memory.putLong(CAPACITY + HeaderRingLayout.HEAD_OFFSET, start);
            writer = new HeaderRingWriter(memory, 0, CAPACITY);
            reader = new HeaderRingReader(memory, 0, CAPACITY, () -> roomCalls++);
        }

        boolean claim(int length) {
            boolean claimed = writer.tryClaim(length);
            if (claimed) {
                writer.payload().setMemory(0, length, (byte) (written | 1));
            }
            return claimed;
        }

        void commit(int length) {
            writer.commit(HeaderRingLayout.MAX_TYPE - length, written++, length);
            lengths.add(length);
        }

        void write(int length) {
            byte[] bytes = new byte[length];
            Arrays.fill(bytes, (byte) (written | 1));
            if (writer.tryWrite(
                    HeaderRingLayout.MAX_TYPE - length, written, new Span().of(MemorySegment.ofArray(bytes)))) {
                written++;
                lengths.add(length);
            }
        }

        boolean readOne() {
            Frame frame = reader.peek();
            Integer length = lengths.poll();
            assertThat(frame == null).isEqualTo(length == null);
            if (frame != null) {
                byte[] found = new byte[frame.payload().capacity()];
                frame.payload().getBytes(0, found);
                byte[] expected = new byte[length];
                Arrays.fill(expected, (byte) (read | 1));
                assertThat(found).isEqualTo(expected);
                assertThat(frame.type()).isEqualTo(HeaderRingLayout.MAX_TYPE - length);
                assertThat(frame.word()).isEqualTo(read++);
                reader.consume();
            }
            return frame != null;
        }
    }

    /** Failure case M1. */
    @ParameterizedTest
    @ValueSource(longs = {0, (1L << 31) - CAPACITY, (1L << 32) - CAPACITY})
    void anEmptyRingTakesEverySizeAtEveryOffset(long start) {
        for (int offset = 0; offset < CAPACITY; offset += HeaderRingLayout.LINE) {
            for (int length = 0; length <= MAX; length++) {
                Model ring = new Model(start + offset);
                for (int i = 0; i < 20; i++) {
                    assertThat(ring.claim(length)).isTrue();
                    ring.commit(length);
                    assertThat(ring.readOne()).isTrue();
                    assertThat(ring.readOne()).isFalse();
                }
            }
        }
    }

    @Property(seed = "1", tries = 200)
    void keepsOrderThroughWritesAbortsAndShortenedClaims(
            @ForAll long seed, @ForAll @IntRange(min = 1, max = 9) int readsInTen) {
        Random random = new Random(seed);
        Model ring = new Model((1L << 32) - 4 * CAPACITY);
        for (int step = 0; step < 2000; step++) {
            int length = random.nextInt(MAX + 1);
            if (random.nextInt(10) < readsInTen) {
                ring.readOne();
            } else if (random.nextInt(3) == 0) {
                ring.write(length);
            } else if (!ring.claim(length)) {
                assertThat(ring.writer.unreadBytes()).isGreaterThan(CAPACITY / 2);
            } else if (random.nextInt(4) == 0) {
                ring.writer.abort();
            } else {
                ring.commit(random.nextBoolean() ? length : random.nextInt(length + 1));
            }
        }
        while (ring.readOne()) {
            assertThat(ring.read).isLessThanOrEqualTo(ring.written);
        }
        assertThat(ring.writer.unreadBytes()).isZero();
    }

    @Test
    void aWriteFromAClosedArenaPublishesNothing() {
        Model ring = new Model(0);
        Span bytes = new Span();
        try (Arena arena = Arena.ofConfined()) {
            bytes.of(arena.allocate(MAX));
        }
        assertThatThrownBy(() -> ring.writer.tryWrite(1, 0, bytes)).isInstanceOf(IllegalStateException.class);
        assertThat(ring.readOne()).isFalse();
        ring.write(1);
        assertThat(ring.readOne()).isTrue();
        assertThat(ring.readOne()).isFalse();
    }

    @Test
    void agronaReadsWhatOurWriterWrote() {
        Model ring = new Model(0);
        OneToOneRingBuffer stock =
                new OneToOneRingBuffer(new MappedBuffer(ring.memory, 0, HeaderRingLayout.bytes(CAPACITY)));
        List<Long> words = new ArrayList<>();
        for (int length = 0; length <= MAX; length++) {
            assertThat(ring.claim(length)).isTrue();
            ring.commit(length);
            for (int reads = 0; reads < 2; reads++) {
                stock.read((type, buffer, index, recordBytes) -> {
                    assertThat(recordBytes - Long.BYTES - type % 64).isEqualTo(ring.lengths.remove());
                    words.add(buffer.getLong(index));
                });
            }
        }
        assertThat(words).isEqualTo(LongStream.rangeClosed(0, MAX).boxed().toList());
    }

    @Test
    void theReaderAnnouncesRoomOnlyToAWriterThatWasRefused() {
        Model ring = new Model(0);
        ring.claim(0);
        ring.commit(0);
        ring.readOne();
        ring.readOne();
        assertThat(ring.roomCalls).isZero();

        while (ring.claim(MAX)) {
            ring.commit(MAX);
        }
        ring.readOne();
        assertThat(ring.roomCalls).isOne();
    }

    @Property(seed = "2", tries = 2000)
    void aRandomHeaderIsRefusedOrStaysInsideTheRing(@ForAll long header) {
        Model ring = new Model(CAPACITY / 2);
        ring.memory.putLong(CAPACITY / 2, header);
        try {
            Frame frame = ring.reader.peek();
            assertThat(frame == null ? 0 : frame.payload().capacity()).isBetween(0, CAPACITY / 2);
        } catch (CorruptFileException refused) {
            assertThat(refused).hasMessageContaining("position 512");
        }
    }
}
