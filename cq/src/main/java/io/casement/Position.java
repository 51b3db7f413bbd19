package io.casement;

import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A place in a topic: just before one message. Immutable, and safe for any thread.
 *
 * @param incarnation tells one life of the topic's publisher from every other. It is random, and says nothing of order
 * @param sequence counts that life's messages from 0
 */
public record Position(long incarnation, long sequence) {
    /** As a start: the oldest message that is still kept. */
    public static final Position OLDEST = new Position(0, 0);

    /** As a start: the last message that has been published, or the next if there is none. */
    public static final Position LATEST = new Position(0, 1);

    /** As a start: the next message to be published. */
    public static final Position NEXT = new Position(0, 2);

    private static final List<String> NAMES = List.of("oldest", "latest", "next");
    private static final Pattern TEXT = Pattern.compile("([0-9a-f]{1,16}):([0-9]{1,19})");

    /**
     * Checks the numbers.
     *
     * @throws IllegalArgumentException if either is negative, or the incarnation is 0, which only the constants have
     */
    public Position {
        if (incarnation < 0 || sequence < 0 || (incarnation == 0 && sequence > 2)) {
            throw new IllegalArgumentException("A position needs a positive incarnation and a sequence number of 0 or"
                    + " more, and not " + incarnation + " and " + sequence);
        }
    }

    /**
     * Reads what {@link #toString} gives, in any letter case.
     *
     * @throws IllegalArgumentException if it is anything else
     */
    public static Position parse(String text) {
        String plain = text.strip().toLowerCase(Locale.ROOT);
        Matcher parts = TEXT.matcher(plain);
        if (NAMES.contains(plain)) {
            return new Position(0, NAMES.indexOf(plain));
        }
        if (!parts.matches()) {
            throw new IllegalArgumentException(
                    "\"" + text + "\" is not a position, such as 5f3a09c1d2e47b86:1200, oldest, latest or next");
        }
        return new Position(Long.parseUnsignedLong(parts.group(1), 16), Long.parseUnsignedLong(parts.group(2)));
    }

    /**
     * The incarnation in hexadecimal, a colon and the sequence number; or {@code oldest}, {@code latest} or {@code
     * next}.
     */
    @Override
    public String toString() {
        return incarnation == 0 ? NAMES.get((int) sequence) : HexFormat.of().toHexDigits(incarnation) + ":" + sequence;
    }
}
