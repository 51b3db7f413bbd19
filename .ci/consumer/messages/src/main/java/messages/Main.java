package messages;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import io.casement.Endpoint;
import io.casement.Peer;
import io.casement.Settings;
import io.casement.window.Window;
import java.lang.foreign.MemorySegment;
import java.time.Duration;

/** A message and a window, over shared memory and then over the fabric, which is found as a service. */
final class Main {
    private static final Duration PATIENCE = Duration.ofSeconds(10);

    void main() {
        Settings loopback = Settings.defaults().withSharedMemory(false);
        IO.println(exchange(Settings.defaults()) + ", " + exchange(loopback));
    }

    private static String exchange(Settings settings) {
        try (Endpoint client = Endpoint.open("consumer", "client", settings);
                Endpoint server = Endpoint.open("consumer", "server", settings);
                Window total = Window.create(server, "total", 4096)) {
            Peer peer = client.connect("server", PATIENCE);
            long[] received = new long[1];
            peer.send(7, MemorySegment.ofArray(new long[] {42}));
            server.receive(7, MemorySegment.ofArray(received));
            try (Window remote = Window.attach(peer, "total", PATIENCE)) {
                remote.getAndAddLong(0, received[0]);
            }
            // An annotated result: the compiler must do without JSpecify.
            if (server.tryProbe(7) != null) {
                throw new AssertionError("The message came twice");
            }
            return (peer.sharesMemory() ? "memory " : "fabric ") + total.segment().get(JAVA_LONG, 0);
        }
    }
}
