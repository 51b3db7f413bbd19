import org.jspecify.annotations.NullMarked;

/** Links between hosts, and the protocols of launchers. It has no API: endpoints find it as a service. */
@NullMarked
module io.casement.fabric {
    requires io.casement;
    requires io.casement.shm;
    requires static org.jspecify;

    provides io.casement.transport.FabricModule with
            io.casement.fabric.FabricPlugin;
}
