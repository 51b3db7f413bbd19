package io.casement;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SettingsTest {
    @AfterEach
    void clearProperties() {
        System.getProperties().keySet().removeIf(key -> key.toString().startsWith("casement."));
    }

    @ParameterizedTest
    @ValueSource(strings = {"65536", "65_536", "64k", "64K", "64 KiB", " 64kb "})
    void readsSizesAsPeopleTypeThem(String text) {
        System.setProperty("casement.ring.size", text);
        assertThat(Settings.defaults().ringSize()).isEqualTo(65536);
    }

    @ParameterizedTest
    @CsvSource({
        "casement.wait, sleepy, 'spin, yield, adaptive'",
        "casement.ring.size, lots, 64 KiB",
        "casement.ring.size, 99999999999t, 64 KiB",
        "casement.ring.size, 5000, power of two",
        "casement.queue.limit, 1, from 4096",
        "casement.group.access, perhaps, on or off"
    })
    void refusesABadValueByName(String property, String value, String remedy) {
        System.setProperty(property, value);
        assertThatThrownBy(Settings::defaults)
                .isInstanceOf(IllegalArgumentException.class)
                .hasMessageContainingAll(property, value, remedy);
    }

    @Test
    void aWitherLeavesTheOriginalAlone() {
        System.setProperty("casement.wait", "Spin");
        Settings original = Settings.defaults();
        Settings changed = original.withWaitMode(WaitMode.YIELD).withRingSize(4096);

        assertThat(original.waitMode()).isEqualTo(WaitMode.SPIN);
        assertThat(original.ringSize()).isEqualTo(256 * 1024);
        assertThat(changed.waitMode()).isEqualTo(WaitMode.YIELD);
    }
}
