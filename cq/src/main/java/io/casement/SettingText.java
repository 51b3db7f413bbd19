package io.casement;

import static java.util.Objects.requireNonNull;

import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads settings from system properties and the environment, as people type them. */
final class SettingText {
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
    private static final Pattern ADDRESS_TEXT = Pattern.compile("(?:\\[(.+)]|([^:\\s/]+))(?::([0-9]{1,5}))?");

    private SettingText() {}

    static @Nullable String text(String property) {
        return lookUp(property, "text", text -> text);
    }

    static @Nullable Path file(String property) {
        return lookUp(property, "a file", Path::of);
    }

    static Duration duration(String property, Duration fallback) {
        return read(property, fallback, "a time with its unit, such as 500ms or 1.5s", text -> {
            Matcher parts = match(DURATION, text.toLowerCase(Locale.ROOT));
            long unitNanos = requireNonNull(UNITS.get(parts.group(2))).toNanos(1);
            return Duration.ofNanos(Math.round(Double.parseDouble(parts.group(1)) * unitNanos));
        });
    }

    static @Nullable InetSocketAddress address(String property) {
        return lookUp(
                property,
                "a host and a port, such as 10.0.0.1:7000, [::1]:7000 or 0.0.0.0:7000",
                SettingText::parseAddress);
    }

    static Map<String, InetSocketAddress> addresses(String property) {
        return read(property, Map.of(), "a list such as pricer=10.0.0.1:7000,risk=risk.example:7000", text -> {
            Map<String, InetSocketAddress> addresses = new HashMap<>();
            for (String entry : text.split("\\s*,\\s*", 0)) {
                String[] sides = entry.split("\\s*=\\s*", -1);
                if (sides.length != 2 || addresses.put(sides[0], parseAddress(sides[1])) != null) {
                    throw new IllegalArgumentException(entry);
                }
            }
            return Map.copyOf(addresses);
        });
    }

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
            Matcher parts = match(SIZE, text.toLowerCase(Locale.ROOT));
            int unit = parts.group(2) == null ? 0 : "kmgt".indexOf(parts.group(2)) + 1;
            return Math.multiplyExact(Long.parseLong(parts.group(1).replace("_", "")), 1L << (unit * BITS_PER_UNIT));
        });
    }

    /** The host is looked up when it is used, since a peer's name may not exist before the peer does. */
    private static InetSocketAddress parseAddress(String text) {
        Matcher parts = match(ADDRESS_TEXT, text);
        String host = Objects.requireNonNullElse(parts.group(1), parts.group(2));
        if (host.matches("[0-9]+")) {
            throw new IllegalArgumentException(text);
        }
        return InetSocketAddress.createUnresolved(host, parts.group(3) == null ? 0 : Integer.parseInt(parts.group(3)));
    }

    private static Matcher match(Pattern pattern, String text) {
        Matcher parts = pattern.matcher(text);
        if (!parts.matches()) {
            throw new IllegalArgumentException(text);
        }
        return parts;
    }

    private static <T> T read(String property, T fallback, String expected, Function<String, T> parser) {
        return Objects.requireNonNullElse(lookUp(property, expected, parser), fallback);
    }

    private static <T> @Nullable T lookUp(String property, String expected, Function<String, T> parser) {
        String source = System.getProperty(property) != null
                ? property
                : property.toUpperCase(Locale.ROOT).replace('.', '_');
        String text = System.getProperty(property, System.getenv(source));
        if (text == null || text.isBlank()) {
            return null;
        }
        try {
            return parser.apply(text.strip());
        } catch (IllegalArgumentException | ArithmeticException e) {
            throw new IllegalArgumentException(source + " is \"" + text + "\", but must be " + expected, e);
        }
    }
}
