package io.casement.util;

import static java.util.Objects.requireNonNull;

import java.math.BigInteger;
import java.time.Duration;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Sizes and times as people type them, in any letter case. A bad one throws {@link IllegalArgumentException}. */
public final class Quantities {
    public static final String A_SIZE = "a whole number, such as 65536, 64k or 64 KiB";
    public static final String A_DURATION = "a time with its unit, such as 500ms, 1.5s or 7d";

    private static final Pattern SIZE = Pattern.compile("([0-9][0-9_]*) *(?:([kmgt])i?)?b?");
    private static final int BITS_PER_UNIT = 10;
    private static final Pattern DURATION = Pattern.compile("([0-9]+(?:\\.[0-9]+)?) *(ns|us|ms|s|m|min|h|d)");
    private static final Map<String, TimeUnit> UNITS = Map.of(
            "ns",
            TimeUnit.NANOSECONDS,
            "us",
            TimeUnit.MICROSECONDS,
            "ms",
            TimeUnit.MILLISECONDS,
            "s",
            TimeUnit.SECONDS,
            "m",
            TimeUnit.MINUTES,
            "min",
            TimeUnit.MINUTES,
            "h",
            TimeUnit.HOURS,
            "d",
            TimeUnit.DAYS);

    private Quantities() {}

    public static long size(String text) {
        Matcher parts = match(SIZE, text, A_SIZE);
        int unit = parts.group(2) == null ? 0 : "kmgt".indexOf(parts.group(2)) + 1;
        BigInteger bytes = new BigInteger(parts.group(1).replace("_", "")).shiftLeft(unit * BITS_PER_UNIT);
        if (bytes.bitLength() >= Long.SIZE) {
            throw new IllegalArgumentException("\"" + text + "\" is too large");
        }
        return bytes.longValue();
    }

    public static Duration duration(String text) {
        Matcher parts = match(DURATION, text, A_DURATION);
        long unitNanos = requireNonNull(UNITS.get(parts.group(2))).toNanos(1);
        return Duration.ofNanos(Math.round(Double.parseDouble(parts.group(1)) * unitNanos));
    }

    private static Matcher match(Pattern pattern, String text, String expected) {
        Matcher parts = pattern.matcher(text.strip().toLowerCase(Locale.ROOT));
        if (!parts.matches()) {
            throw new IllegalArgumentException("\"" + text + "\" is not " + expected);
        }
        return parts;
    }
}
