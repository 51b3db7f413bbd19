package io.casement;

import java.nio.file.Path;
import java.util.Arrays;
import java.util.Locale;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads settings from system properties and the environment, as people type them. */
final class SettingText {
    private static final Pattern SIZE = Pattern.compile("([0-9][0-9_]*) *(?:([kmgt])i?)?b?");
    private static final int BITS_PER_UNIT = 10;

    private SettingText() {}

    static Path path(String property, Path fallback) {
        return read(property, fallback, "a folder", Path::of);
    }

    static <E extends Enum<E>> E choice(String property, E fallback) {
        Class<E> type = fallback.getDeclaringClass();
        String choices = Arrays.toString(type.getEnumConstants()).toLowerCase(Locale.ROOT);
        return read(property, fallback, "one of " + choices, text -> Enum.valueOf(type, text.toUpperCase(Locale.ROOT)));
    }

    static boolean flag(String property, boolean fallback) {
        return read(property, fallback, "on or off", text -> switch (text.toLowerCase(Locale.ROOT)) {
            case "on", "true", "yes", "1" -> true;
            case "off", "false", "no", "0" -> false;
            default -> throw new IllegalArgumentException(text);
        });
    }

    static long size(String property, long fallback) {
        return read(property, fallback, "a whole number, such as 65536, 64k or 64 KiB", text -> {
            Matcher parts = SIZE.matcher(text.toLowerCase(Locale.ROOT));
            if (!parts.matches()) {
                throw new IllegalArgumentException(text);
            }
            int unit = parts.group(2) == null ? 0 : "kmgt".indexOf(parts.group(2)) + 1;
            return Math.multiplyExact(Long.parseLong(parts.group(1).replace("_", "")), 1L << (unit * BITS_PER_UNIT));
        });
    }

    private static <T> T read(String property, T fallback, String expected, Function<String, T> parser) {
        String source = System.getProperty(property) != null
                ? property
                : property.toUpperCase(Locale.ROOT).replace('.', '_');
        String text = System.getProperty(property, System.getenv(source));
        if (text == null || text.isBlank()) {
            return fallback;
        }
        try {
            return parser.apply(text.strip());
        } catch (IllegalArgumentException | ArithmeticException e) {
            throw new IllegalArgumentException(source + " is \"" + text + "\", but must be " + expected, e);
        }
    }
}
