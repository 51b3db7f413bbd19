package io.casement.util;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.time.Duration;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class QuantitiesTest {
    @ParameterizedTest
    @CsvSource({
        "0, 0",
        "'1,048,576', 1048576",
        "512 Bytes, 512",
        "64Ki, 65536",
        "64 KBytes, 65536",
        "2 Megabytes, 2097152",
        "'\t64\u00a0KiB\u00a0', 65536",
        "1.5m, 1572864",
        ".5  GB, 536870912",
        "0.1k, 102",
        "1T, 1099511627776",
        "9223372036854775807, 9223372036854775807"
    })
    void readsASize(String text, long bytes) {
        assertThat(Quantities.size(text)).isEqualTo(bytes);
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "k", "-1", "1.5", "65.536", "1,5m", "1,500 MiB", "0,500", "64 kk", "1e6", "8388608t"})
    void refusesASizeThatIsWrongOrAmbiguous(String text) {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> Quantities.size(text))
                .withMessageContaining('"' + text + '"');
    }

    @ParameterizedTest
    @CsvSource({
        "250 ms, PT0.25S",
        "1.5S, PT1.5S",
        ".5s, PT0.5S",
        "10 µs, PT0.00001S",
        "1.5m, PT90S",
        "' 10\u202fSeconds ', PT10S",
        "1h30m, PT90M",
        "1 day 2 hours, PT26H",
        "2 weeks, P14D",
        "pt10s, PT10S"
    })
    void readsATime(String text, Duration time) {
        assertThat(Quantities.duration(text)).isEqualTo(time);
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "10", "s", "-1s", "1,5s", "1,500 ms", "1m30", "1 month", "1.2.3s", "PT-1S", "P1M"})
    void refusesATimeThatIsWrongOrAmbiguous(String text) {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> Quantities.duration(text))
                .withMessageContaining('"' + text + '"');
    }
}
