package io.casement.tests.host;

import static io.casement.tests.support.Payloads.buffer;
import static io.casement.tests.support.Rings.LONGEST;
import static io.casement.tests.support.Sandbox.PATIENCE;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import io.casement.Endpoint;
import io.casement.Peer;
import io.casement.PeerLostException;
import io.casement.tests.support.Rings;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.VarHandle;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.util.Locale;

/**
 * Numbered messages from one process to another. A file beside the library holds how far each side may go and has gone,
 * so a side that is held back makes no call, and its count outlasts it.
 */
final class Flow {
    /** This many messages are short. The rest are long, so that even a slow JVM makes a fast stream of them. */
    static final int SHORT_MESSAGES = 16;

    static final long ENDLESS = Long.MAX_VALUE / 2;

    private static final VarHandle WORD = JAVA_LONG.varHandle();

    private final MemorySegment words;
    private final long seed;

    enum Side {
        WRITER,
        READER;

        Side other() {
            return this == WRITER ? READER : WRITER;
        }

        String endpointName() {
            return name().toLowerCase(Locale.ROOT);
        }

        private long offset() {
            return this == WRITER ? 0 : 128;
        }
    }

    Flow(Path file, long seed) throws IOException {
        this.seed = seed;
        try (FileChannel channel = FileChannel.open(file, CREATE, READ, WRITE)) {
            words = channel.map(FileChannel.MapMode.READ_WRITE, 0, 256, Arena.ofAuto());
        }
    }

    /** Plays one side until the other is lost. */
    PeerLostException play(Side side, Endpoint me) throws InterruptedException {
        Peer peer = me.connect(side.other().endpointName(), PATIENCE);
        MemorySegment into = buffer(LONGEST);
        try {
            for (long number = 0; ; number++) {
                while (number >= limit(side)) {
                    Thread.sleep(1);
                }
                if (side == Side.WRITER) {
                    peer.send(number, Rings.message(number, lengthOf(number)));
                } else {
                    Rings.receive(peer, number, lengthOf(number), into);
                }
                WORD.setVolatile(words, side.offset(), number + 1);
            }
        } catch (PeerLostException lost) {
            return lost;
        }
    }

    /** How many calls have returned. */
    long count(Side side) {
        return (long) WORD.getVolatile(words, side.offset());
    }

    long limit(Side side) {
        return (long) WORD.getVolatile(words, side.offset() + Long.BYTES);
    }

    void setLimit(Side side, long messages) {
        WORD.setVolatile(words, side.offset() + Long.BYTES, messages);
    }

    private long lengthOf(long number) {
        long random = (number + seed) * 0x9E3779B97F4A7C15L >>> Integer.SIZE;
        return number < SHORT_MESSAGES ? random % 1000 : LONGEST - random % (LONGEST / 2);
    }
}
