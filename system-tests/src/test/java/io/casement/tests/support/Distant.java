package io.casement.tests.support;

import io.casement.Settings;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.io.TempDir;

/** Tests of what is particular to the fabric. Each host is a folder of its own, and they meet on loopback. */
public abstract class Distant extends OneHost {
    protected static final InetSocketAddress ANY_PORT = new InetSocketAddress(InetAddress.getLoopbackAddress(), 0);
    protected static final String SECRET = "a secret that is long enough";

    @TempDir
    protected Path folder;

    protected Path secretFile(String contents) throws IOException {
        return Files.writeString(Files.createTempFile(folder, "secret", ""), contents);
    }

    /** The settings of one of the hosts, with which an endpoint knows the secret and does not listen. */
    protected Sandbox.Tuning host(String name, Carrier carrier) throws IOException {
        String secret = secretFile(SECRET).toString();
        String directory = box.root().resolve(name).toString();
        carrier.apply(Settings.defaults());
        return settings -> carrier.apply(settings)
                .withSharedMemory(true)
                .withDirectory(Path.of(directory))
                .withSecretFile(Path.of(secret));
    }

    protected static Sandbox.Tuning listening(Sandbox.Tuning host) {
        return settings -> host.apply(settings).withListenAddress(ANY_PORT);
    }
}
