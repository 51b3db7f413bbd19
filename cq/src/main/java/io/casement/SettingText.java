package io.casement;

import io.casement.util.Quantities;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads settings from system properties and the environment, as people type them. */
final class SettingText {

    private static final Pattern ADDRESS_TEXT = Pattern.compile("(?:\\[(.+)]|([^:\\s/]+))(?::([0-9]{1,5}))?");

    private SettingText() {}

    static @Nullable String text(String property) {
        return lookUp(property, "text", text -> text);
    }

    static @Nullable Path file(String property) {
        return lookUp(property, "a file", Path::of);
    }

    static Duration duration(String property, Duration fallback) {
        return read(property, fallback, Quantities.A_DURATION, Quantities::duration);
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
        return read(property, fallback, Quantities.A_SIZE, Quantities::size);
    }

    /** The host is looked up when it is used, since a peer's name may not exist before the peer does. */
    private static InetSocketAddress parseAddress(String text) {
        Matcher parts = ADDRESS_TEXT.matcher(text);
        String host = parts.matches() ? Objects.requireNonNullElse(parts.group(1), parts.group(2)) : "";
        if (host.matches("[0-9]*")) {
            throw new IllegalArgumentException(text);
        }
        return InetSocketAddress.createUnresolved(host, parts.group(3) == null ? 0 : Integer.parseInt(parts.group(3)));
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
        } catch (IllegalArgumentException e) {
            throw new IllegalArgumentException(source + " is \"" + text + "\", but must be " + expected, e);
        }
    }
}
