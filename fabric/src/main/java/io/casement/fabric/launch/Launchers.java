package io.casement.fabric.launch;

import io.casement.shm.os.InheritedSocket;
import io.casement.transport.Launcher;
import java.util.concurrent.atomic.AtomicBoolean;

/** Finds the launcher that started this process. */
public final class Launchers {
    private static final AtomicBoolean TAKEN = new AtomicBoolean();

    private Launchers() {}

    public static Launcher fromEnvironment() {
        if (TAKEN.getAndSet(true)) {
            throw new IllegalStateException("Under this launcher a process can call Group.world() only once."
                    + " Keep that group, or duplicate it");
        }
        if (System.getenv("PMI_FD") != null) {
            return new Pmi(new InheritedSocket(number("PMI_FD")), number("PMI_RANK"), number("PMI_SIZE"));
        }
        if (System.getenv("PMIX_RANK") != null) {
            return new Pmix();
        }
        throw new IllegalStateException(
                "The launcher set PMI_PORT, and Casement needs PMI_FD. Run mpiexec without -pmi-port");
    }

    private static int number(String variable) {
        String text = System.getenv(variable);
        if (text == null || !text.matches("[0-9]{1,9}")) {
            throw new IllegalArgumentException(variable + " is " + text + ", but a launcher must set it to a number");
        }
        return Integer.parseInt(text);
    }
}
