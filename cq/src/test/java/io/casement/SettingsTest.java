package io.casement;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.Map;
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
        "casement.group.access, perhaps, on or off",
        "casement.fabric, udp, 'tcp, ofi'",
        "casement.peer.timeout, 10, with its unit",
        "casement.listen, 7000, a host and a port",
        "casement.listen, ::1:7000, [::1]:7000",
        "casement.listen, host:70000, a host and a port",
        "casement.peers, host:7000, pricer=",
        "casement.peers, 'a=host:1,a=host:2', pricer="
    })
    void refusesABadValueByName(String property, String value, String remedy) {
        System.setProperty(property, value);
        assertThatThrownBy(Settings::defaults)
                .isInstanceOf(IllegalArgumentException.class)
                .hasMessageContainingAll(property, value, remedy);
    }

    @Test
    void readsTimesAndAddressesAsPeopleTypeThem() {
        System.setProperty("casement.peer.timeout", " 1.5 S");
        System.setProperty("casement.listen", "[::1]");
        System.setProperty("casement.peers", "a = my_host.example:7000, b=10.0.0.1:1,");

        Settings settings = Settings.defaults();

        assertThat(settings.peerTimeout()).hasMillis(1500);
        assertThat(settings.listenAddress()).isEqualTo(InetSocketAddress.createUnresolved("::1", 0));
        assertThat(settings.peerAddresses())
                .isEqualTo(Map.of(
                        "a",
                        InetSocketAddress.createUnresolved("my_host.example", 7000),
                        "b",
                        InetSocketAddress.createUnresolved("10.0.0.1", 1)));
        assertThatThrownBy(() -> settings.withPeerTimeout(Duration.ofMillis(5)))
                .hasMessageContaining("casement.peer.timeout");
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
