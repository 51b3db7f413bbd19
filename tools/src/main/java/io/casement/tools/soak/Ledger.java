package io.casement.tools.soak;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.VarHandle;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;

/** What really happened, in a plain mapped file that outlives the workers. Each word has one writer at a time. */
@SuppressWarnings("EnumOrdinal")
final class Ledger {
    /** Lives are numbered modulo this, which is far more than a worker survives. The survivor's is 0. */
    static final int LIVES = 1 << 12;

    /** The stream of a life that is its topic. The others are its messages to each worker. */
    static final int TOPIC = Plan.MAX_WORKERS;

    private static final VarHandle WORD = JAVA_LONG.arrayElementVarHandle();
    private static final int BLOCK_WORDS = 16;

    enum Order {
        RUN,
        /** For the survivor: let go of everything, so that leaks show. */
        SETTLE,
        FINISH
    }

    enum Stage {
        STARTING,
        OPENING,
        RUNNING,
        SETTLED
    }

    /** Of a worker's slot, over all of its lives. */
    enum Figure {
        STEPS,
        MESSAGES,
        BYTES,
        HAND_OVERS,
        TOPIC_MESSAGES,
        ATOMICS,
        LOCKS,
        DEAD_HOLDERS,
        LIVE_HEAP_BYTES
    }

    private final MemorySegment words;

    Ledger(Path file) throws IOException {
        try (FileChannel channel = FileChannel.open(file, StandardOpenOption.READ, StandardOpenOption.WRITE)) {
            words = channel.map(FileChannel.MapMode.READ_WRITE, 0, streamOf(LIVES, 0) * Long.BYTES, Arena.global());
        }
    }

    Order order() {
        return Order.values()[(int) get(0)];
    }

    void setOrder(Order order) {
        set(0, order.ordinal());
    }

    Stage stage(int slot) {
        return Stage.values()[(int) get(blockOf(slot))];
    }

    void setStage(int slot, Stage stage) {
        set(blockOf(slot), stage.ordinal());
    }

    long figure(int slot, Figure figure) {
        return get(blockOf(slot) + 1 + figure.ordinal());
    }

    void setFigure(int slot, Figure figure, long value) {
        set(blockOf(slot) + 1 + figure.ordinal(), value);
    }

    /** How many sends a life has seen complete, in its latest stream to a worker or to its topic. */
    long completed(int life, int stream) {
        return get(streamOf(life, stream));
    }

    void setCompleted(int life, int stream, long count) {
        set(streamOf(life, stream), count);
    }

    private static long blockOf(int slot) {
        return (1L + slot) * BLOCK_WORDS;
    }

    private static long streamOf(int life, int stream) {
        return blockOf(Plan.MAX_WORKERS + life) + stream;
    }

    private long get(long index) {
        return (long) WORD.getAcquire(words, 0L, index);
    }

    private void set(long index, long value) {
        WORD.setRelease(words, 0L, index, value);
    }
}
