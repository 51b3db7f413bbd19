package io.casement;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatNoException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Properties;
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
    @ValueSource(strings = {"65536", "65_536", "64k", "64K", "64 KiB", " 64kb ", "\"64k\"", "'64k'\r"})
    void readsSizesAsPeopleTypeThem(String text) {
        System.setProperty("casement.ring.size", text);
        assertThat(Settings.defaults().ringSize()).isEqualTo(65536);
    }

    @ParameterizedTest
    @CsvSource({
        "casement.wait, sleepy, 'spin, yield, adaptive'",
        "casement.ring.size, lots, 64 KiB",
        "casement.ring.size, 99999999999t, 64 KiB",
        "casement.ring.size, 5000, The next is 8192",
        "casement.queue.limit, 1, from 4096",
        "casement.group.access, perhaps, on or off",
        "casement.peer.limit, 5g, from 1 to 65536",
        "casement.dir, ~/domains, no ~",
        "casement.dir, \"/dev/shm/x, quotation mark",
        "casement.dir, $HOME/x, written out in full",
        "casement.dir, /dev/shm/${USER}, written out in full",
        "casement.dir, file:///dev/shm/x, written out in full",
        "casement.listen, *:7000, 0.0.0.0:7000",
        "casement.listen, 10.0.0.1;7000, a host and a port",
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
    void readsWordsInAnyCaseAndCountsAsTheManualWritesThem() {
        Settings settings = withVariables(Map.of(
                "CASEMENT_WAIT", " Yield\r",
                "CASEMENT_SHM", "OFF\u00a0",
                "CASEMENT_GROUP_ACCESS", "True",
                "CASEMENT_REQUEST_LIMIT", "65,536",
                "CASEMENT_FABRIC", " "));

        assertThat(settings.toString())
                .contains("casement.wait=YIELD", "casement.shm=false", "casement.group.access=true")
                .contains("casement.request.limit=65536", "casement.fabric=TCP");
    }

    @ParameterizedTest
    @ValueSource(strings = {"/dev/shm/a b", "\"/dev/shm/a b\"", " '/dev/shm/a b'\r\n", "/dev/shm/a b\u00a0"})
    void quotationMarksAndSpaceAroundAPathAreNotPartOfIt(String text) {
        assertThat(withVariables(Map.of("CASEMENT_DIR", text)).directory()).hasToString("/dev/shm/a b");
    }

    @ParameterizedTest
    @ValueSource(strings = {"a=h:1,b=[::1]:2", "a=h:1; b=[::1]:2", "a = h:1 b = [::1]:2", "b=[::1]:2\r\na=h:1\r\n"})
    void readsAListOfPeersHoweverItIsSeparatedAndWritesItBack(String text) {
        assertThat(withVariables(Map.of("CASEMENT_PEERS", text)).toString())
                .contains("casement.peers=a=h:1,b=[::1]:2, ");
    }

    @Test
    void noneIsNotTakenForAHostOrAFile() {
        Settings settings = withVariables(Map.of("CASEMENT_LISTEN", "Off", "CASEMENT_SECRET_FILE", "none"));

        assertThat(settings.listenAddress()).isNull();
        assertThat(settings.secretFile()).isNull();
    }

    @Test
    void whatSettingsPrintCanBeTypedAgain() {
        String printed = Settings.defaults()
                .withListenAddress(new InetSocketAddress("::1", 7000))
                .withPeerTimeout(Duration.ofMillis(1500))
                .toString();

        for (String setting : printed.split(", ", 0)) {
            String[] sides = setting.split("=", 2);
            System.setProperty(sides[0], sides[1]);
        }

        assertThat(Settings.defaults()).hasToString(printed);
    }

    @Test
    void ringsAreElasticUntilTheyAreGivenASizeEvenTheUsualOne() {
        Settings elastic = Settings.defaults();
        assertThat(elastic.elasticRings()).isTrue();
        assertThat(elastic.withQueueLimit(4096).elasticRings()).isTrue();
        assertThat(elastic.toString()).contains("casement.ring.size=none, ");

        for (Settings fixed : List.of(
                elastic.withRingSize(elastic.ringSize()), withVariables(Map.of("CASEMENT_RING_SIZE", "256k")))) {
            assertThat(fixed.elasticRings()).isFalse();
            assertThat(fixed.withQueueLimit(4096).elasticRings()).isFalse();
            assertThat(fixed.toString()).contains("casement.ring.size=262144, ");
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"none", " None", "off", ""})
    void aRingSizeOfNoneIsElasticWhateverTheVariableSays(String text) {
        System.setProperty("casement.ring.size", text);
        Settings settings = withVariables(Map.of("CASEMENT_RING_SIZE", "8k"));

        assertThat(settings.elasticRings()).isTrue();
        assertThat(settings.ringSize()).isEqualTo(256 * 1024);
    }

    @Test
    void aPropertyComesBeforeAVariable() {
        System.setProperty("casement.ring.size", "4k");
        assertThat(withVariables(Map.of("CASEMENT_RING_SIZE", "8k")).ringSize()).isEqualTo(4096);
    }

    @Test
    void aValueOutOfRangeIsBlamedOnTheVariableThatGaveIt() {
        assertThatThrownBy(() -> withVariables(Map.of("CASEMENT_RING_SIZE", "1.5m")))
                .hasMessageContainingAll("CASEMENT_RING_SIZE", "1.5m", "power of two");
    }

    @ParameterizedTest
    @CsvSource({
        "casement.wiat, casement.wait",
        "casement.ringSize, casement.ring.size",
        "Casement.Dir, casement.dir",
        "casement.directory, casement.dir",
        "casement.timeout, casement.peer.timeout",
        "casement.secret, casement.secret.file",
        "io.casement.wait, casement.wait",
        "CASEMENT_HEAP_SIZE, casement.heap.size"
    })
    void refusesAnUnknownPropertyAndNamesTheNearest(String typed, String meant) {
        Properties properties = new Properties();
        properties.setProperty(typed, "1");
        assertThatThrownBy(() -> SettingText.apply(Settings.defaults(), properties, Map.of()))
                .isInstanceOf(IllegalArgumentException.class)
                .hasMessageContainingAll(typed, "The nearest is " + meant);
    }

    @Test
    void listsTheSettingsForAPropertyThatIsLikeNone() {
        System.setProperty("casement.colour", "blue");
        assertThatThrownBy(Settings::defaults).hasMessageContainingAll("casement.colour", "casement.ofi.library");
    }

    @ParameterizedTest
    @CsvSource({
        "CASEMENT_WIAT, CASEMENT_WAIT",
        "CASEMENT_WAIT_MODE, CASEMENT_WAIT",
        "CASEMENT_RINGSIZE, CASEMENT_RING_SIZE",
        "CASEMENT_SECRETS_FILE, CASEMENT_SECRET_FILE",
        "casement.dir, CASEMENT_DIR"
    })
    void refusesAMisspeltVariable(String typed, String meant) {
        assertThatThrownBy(() -> withVariables(Map.of(typed, "1")))
                .isInstanceOf(IllegalArgumentException.class)
                .hasMessageContainingAll(typed, "The nearest is " + meant);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "JOB",
                "RANK",
                "SIZE",
                "LAUNCHER",
                "TEST_LIBFABRIC_2",
                "HOME",
                "OPTS",
                "VERSION",
                "SHA",
                "PORT",
                "SERVICE_HOST",
                "SHM_SIZE"
            })
    void leavesTheVariablesOfLaunchersAndScriptsAlone(String name) {
        System.setProperty("casement.version", "1.0");
        assertThatNoException().isThrownBy(() -> withVariables(Map.of("CASEMENT_" + name, "1")));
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

    private static Settings withVariables(Map<String, String> environment) {
        return SettingText.apply(Settings.defaults(), System.getProperties(), environment);
    }
}
