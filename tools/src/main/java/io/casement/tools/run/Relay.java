package io.casement.tools.run;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.casement.PeerLostException;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.PrintStream;
import java.nio.ByteBuffer;

/** Copies a rank's output a line at a time, each after its label. The bytes are not decoded, and pass unchanged. */
final class Relay implements Runnable {
    /** A longer line is broken, so that a rank that never ends one cannot fill the launcher's memory. */
    private static final int MAX_LINE_BYTES = 1 << 20;

    private final byte[] label;
    private final InputStream from;
    private final PrintStream to;
    private final ByteArrayOutputStream line = new ByteArrayOutputStream();
    private volatile boolean sawPeerLost;

    Relay(int rank, InputStream from, PrintStream to) {
        label = ("[" + rank + "] ").getBytes(US_ASCII);
        this.from = from;
        this.to = to;
    }

    /** Whether the rank has reported that it lost another, which makes its own failure a consequence. */
    boolean sawPeerLost() {
        return sawPeerLost;
    }

    @Override
    public void run() {
        try (from) {
            for (int next = from.read(); next >= 0; next = from.read()) {
                if (next != '\n') {
                    line.write(next);
                }
                if (next == '\n' || line.size() == MAX_LINE_BYTES) {
                    endLine();
                }
            }
        } catch (IOException e) {
            line.writeBytes((" (the rest was lost: " + e.getMessage() + ")").getBytes(UTF_8));
        }
        if (line.size() > 0) {
            endLine();
        }
    }

    private void endLine() {
        if (line.toString(ISO_8859_1).contains(PeerLostException.class.getName())) {
            sawPeerLost = true;
        }
        // One write, so that lines from different ranks never mix.
        to.writeBytes(ByteBuffer.allocate(label.length + line.size() + 1)
                .put(label)
                .put(line.toByteArray())
                .put((byte) '\n')
                .array());
        line.reset();
    }
}
