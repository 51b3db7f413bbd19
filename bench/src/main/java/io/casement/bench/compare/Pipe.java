package io.casement.bench.compare;

import io.casement.tools.bench.Case;
import io.casement.tools.bench.Rig;
import java.util.List;

/**
 * Another system's way of carrying messages in both directions. Each has a number in its first and last eight bytes.
 */
abstract class Pipe implements AutoCloseable {
    final Rig rig;
    final int bytes;
    long sent;
    long received;

    Pipe(Rig rig, int bytes) {
        this.rig = rig;
        this.bytes = bytes;
    }

    /** Adds one to {@link #sent}, and sends that. */
    abstract void send();

    /** Takes and checks from one to {@code limit} messages, or none if there are none. */
    abstract int poll(int limit);

    final Case.Trial trialFor(String id) {
        Case.Trial trial = id.contains("round-trip") ? this::roundTrips : this::stream;
        return trial.closing(List.of(this));
    }

    final void check(long first, long last) {
        Rig.check(first, ++received);
        Rig.check(last, received);
    }

    private void roundTrips(long count) {
        for (long i = 0; i < count; i++) {
            if (rig.isDriver) {
                send();
                rig.lap();
                receiveUpTo(received + 1);
            } else {
                receiveUpTo(received + 1);
                send();
            }
        }
    }

    private void stream(long count) {
        if (rig.isDriver) {
            for (long i = 0; i < count; i++) {
                send();
            }
        } else {
            receiveUpTo(received + count);
        }
    }

    private void receiveUpTo(long number) {
        while (received < number) {
            if (poll((int) (number - received)) == 0) {
                rig.relax();
            }
        }
    }
}
