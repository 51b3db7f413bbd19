package io.casement.fabric.link;

import io.casement.monitor.Incidents;
import io.casement.shm.wait.Doorbell;
import io.casement.transport.Sideband;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** What the links of one endpoint share. */
public record Home(
        Identity self,
        Doorbell doorbell,
        Incidents incidents,
        Supplier<Sideband.@Nullable Reader> readers,
        Alarm alarm) {
    /** Gets the service thread's attention, from any thread. */
    public interface Alarm {
        void wake();

        /** For what can wait a millisecond or two. Makes no system call if the thread will look that soon anyway. */
        void nudge();
    }
}
