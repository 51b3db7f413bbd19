import org.jspecify.annotations.NullMarked;

/** Mapped files, rings, liveness and wake-ups. Nothing here is public API. */
@NullMarked
module io.casement.shm {
    requires transitive org.agrona;
    requires static org.jspecify;

    exports io.casement.shm.domain to
            io.casement,
            io.casement.fabric,
            io.casement.journal,
            io.casement.window;
    exports io.casement.shm.memory to
            io.casement,
            io.casement.fabric,
            io.casement.journal,
            io.casement.window;
    exports io.casement.shm.os to
            io.casement,
            io.casement.fabric,
            io.casement.journal,
            io.casement.window;
    exports io.casement.shm.log to
            io.casement,
            io.casement.journal;
    exports io.casement.shm.ring to
            io.casement,
            io.casement.fabric;
    exports io.casement.shm.wait to
            io.casement,
            io.casement.fabric,
            io.casement.journal,
            io.casement.window;
}
