package io.casement.tools.bench;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import io.casement.window.Window;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;

/** Runs one window operation many times. The window's first word always holds how many have been done. */
final class WindowTrial implements Case.Trial {
    /** A loop over one operation. */
    interface Body {
        void run(WindowTrial trial, long count);
    }

    private final Rig rig;
    private final Body body;
    private final Window window;
    private final MemorySegment word = Arena.ofAuto().allocate(JAVA_LONG);
    private long sequence;

    WindowTrial(Rig rig, Body body) {
        this.rig = rig;
        this.body = body;
        window = rig.window("target", 4096);
    }

    @Override
    public void run(long count) {
        if (rig.isDriver) {
            body.run(this, count);
        }
    }

    @Override
    public void close() {
        if (rig.isDriver) {
            rig.tell(sequence);
        } else {
            long expected = rig.hear();
            Rig.check(window.segment().get(JAVA_LONG, 0), expected);
        }
        window.close();
    }

    void put(long count) {
        for (long i = 0; i < count; i++) {
            word.set(JAVA_LONG, 0, ++sequence);
            window.put(0, word);
            window.flush();
        }
    }

    void get(long count) {
        put(1);
        for (long i = 0; i < count; i++) {
            word.set(JAVA_LONG, 0, -1);
            window.get(0, word);
            window.flush();
            Rig.check(word.get(JAVA_LONG, 0), sequence);
        }
    }

    void fetchAndAdd(long count) {
        for (long i = 0; i < count; i++) {
            Rig.check(window.getAndAddLong(0, 1), sequence++);
        }
    }
}
