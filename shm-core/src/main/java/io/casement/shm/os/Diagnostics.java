package io.casement.shm.os;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.regex.Pattern;

/** What every module needs to report a fault. */
public final class Diagnostics {
    public static final String LOGGER_NAME = "io.casement";

    private static final Pattern UNPRINTABLE = Pattern.compile("\\p{C}");

    private Diagnostics() {}

    /** Not kept in a field, so that a process which logs nothing never loads a logging framework. */
    public static System.Logger logger() {
        return System.getLogger(LOGGER_NAME);
    }

    /** Text that came from a peer or a file, with nothing left in it that a terminal would obey. */
    public static String printable(String text) {
        return UNPRINTABLE.matcher(text).replaceAll("?");
    }

    /** For a fault of a file that no call to the JDK has reported. */
    public static UncheckedIOException ioFailure(String message) {
        return new UncheckedIOException(message, new IOException(message));
    }
}
