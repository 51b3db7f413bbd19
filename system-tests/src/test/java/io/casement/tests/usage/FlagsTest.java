package io.casement.tests.usage;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.casement.tools.Converters;
import java.time.Duration;
import java.time.Instant;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class FlagsTest {
    @ParameterizedTest
    @ValueSource(
            strings = {
                "2026-12-25T09:30Z",
                "2026-12-25 09:30 UTC",
                "2026-12-25 10:30:00 +0100",
                "2026-12-25T04:30:00.0 -05:00"
            })
    void readsAMomentAsLogsWriteIt(String text) {
        assertThat(new Converters.Moment().convert(text)).isEqualTo("2026-12-25T09:30:00Z");
    }

    @ParameterizedTest
    @ValueSource(strings = {"2026-12-25", "2026-12-25 09:30", "2026-12-25 09:30 IST"})
    void refusesAMomentWhoseZoneIsInDoubt(String text) {
        assertThatThrownBy(() -> new Converters.Moment().convert(text)).hasMessageContainingAll(text, "with its zone");
    }

    @Test
    void readsATimeAgo() {
        Duration week = Duration.ofDays(7);
        Instant earliest = Instant.now().minus(week);

        Instant read = new Converters.Moment().convert("1 Week ago");

        assertThat(read).isBetween(earliest, Instant.now().minus(week));
    }

    @Test
    void readsASpeed() {
        assertThat(new Converters.Factor().convert("2.5X")).isEqualTo(2.5);
        assertThatThrownBy(() -> new Converters.Factor().convert("0,5")).hasMessageContaining("such as 2, 0.5");
    }
}
