package io.casement.tools.run;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.casement.Group;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.PrintStream;
import java.nio.ByteBuffer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Copies a rank's output a line at a time, each after its label. The bytes are not decoded, and pass unchanged. */
final class Relay implements Runnable {
    /** A longer line is broken, so that a rank that never ends one cannot fill the launcher's memory. */
    private static final int MAX_LINE_BYTES = 1 << 20;

    private static final Pattern BLAME =
            Pattern.compile("(?:PeerLostException: Rank |PeerLostException: The peer rank-|"
                    + "collectives have ended, because rank )([0-9]{1,3})");

    private final byte[] label;
    private final InputStream from;
    private final PrintStream to;
    private final ByteArrayOutputStream line = new ByteArrayOutputStream();
    private volatile int blamedRank = Group.NO_RANK;
    private volatile boolean writing;

    Relay(int rank, InputStream from, PrintStream to) {
        label = ("[" + rank + "] ").getBytes(US_ASCII);
        this.from = from;
        this.to = to;
    }

    /** The rank whose loss this one has reported, which makes its own failure a consequence; or -1. */
    int blamedRank() {
        return blamedRank;
    }

    /** Whether it is held up by whoever reads the launcher's output. */
    boolean isWriting() {
        return writing;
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
        Matcher blame = BLAME.matcher(line.toString(ISO_8859_1));
        if (blame.find()) {
            blamedRank = Integer.parseInt(blame.group(1));
        }
        writing = true;
        // One write, so that lines from different ranks never mix.
        to.writeBytes(ByteBuffer.allocate(label.length + line.size() + 1)
                .put(label)
                .put(line.toByteArray())
                .put((byte) '\n')
                .array());
        writing = false;
        line.reset();
    }
}
