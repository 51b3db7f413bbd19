package io.casement.tests.support;

import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;

import io.casement.Inbox;
import io.casement.Peer;
import io.casement.SendStatus;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.SplittableRandom;

/** Messages whose every byte depends on a seed and on its place. */
public final class Payloads {
    /** Longer than any carrier's inline limit, and no multiple of a chunk. */
    public static final int LARGE = 700_001;

    private Payloads() {}

    /** In native memory. */
    public static MemorySegment pattern(long seed, long length) {
        byte[] bytes = new byte[(int) length];
        new SplittableRandom(seed).nextBytes(bytes);
        return buffer(length).copyFrom(MemorySegment.ofArray(bytes));
    }

    public static void assertPattern(MemorySegment found, long seed, long length) {
        assertThat(found.asSlice(0, length).mismatch(pattern(seed, length)))
                .as("first wrong byte of message %d", seed)
                .isEqualTo(-1);
    }

    public static MemorySegment buffer(long length) {
        return Arena.ofAuto().allocate(length, Long.BYTES);
    }

    public static MemorySegment number(long value) {
        return Arena.ofAuto().allocateFrom(JAVA_LONG, value);
    }

    public static long receiveNumber(Inbox from, long tag) {
        MemorySegment into = buffer(Long.BYTES);
        assertThat(from.receive(tag, into).length()).isEqualTo(Long.BYTES);
        return into.get(JAVA_LONG, 0);
    }

    /** Sends numbers from {@code first} on until there is no room, and gives the next. */
    public static long fill(Peer peer, long tag, long first) {
        long next = first;
        while (peer.trySend(tag, number(next)) == SendStatus.OK) {
            next++;
        }
        return next;
    }
}
