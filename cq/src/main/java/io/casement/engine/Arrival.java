package io.casement.engine;

import io.casement.shm.memory.MappedBuffer;
import io.casement.util.Chain;
import org.jspecify.annotations.Nullable;

/**
 * A message that has left its ring and has not been received. Its bytes are in exactly one place: a private copy, a
 * buffer that was handed over, or still with the sender, behind a transfer.
 */
final class Arrival extends Description {
    final Chain.Node<Arrival> inSender = new Chain.Node<>(this);
    final Chain.Node<Arrival> inSenderByTag = new Chain.Node<>(this);
    final Chain.Node<Arrival> inTurns = new Chain.Node<>(this);
    final Chain.Node<Arrival> inTurnsByTag = new Chain.Node<>(this);

    @Nullable
    MappedBuffer copy;

    @Nullable
    HeapBuffer gift;

    InboundTransfers.@Nullable Transfer transfer;

    /** Its place in arrival order, which it gets back if its receive gives up. */
    long sequence;
    /** What its sender was charged for it. */
    int charge;

    boolean reserved;

    /** Whether its sender took it back, or was lost, while it was reserved. */
    boolean isVoid() {
        return copy == null && gift == null && transfer == null;
    }
}
