package io.casement.fabric.link;

import io.casement.transport.Link;
import java.util.concurrent.atomic.AtomicIntegerArray;

/**
 * Decides whether each large message was received or withdrawn. The word that both sides share on one host is kept here
 * by the receiver, whose reading thread tries a withdrawal on the sender's behalf and reports who won.
 */
final class Transfers {
    private final Circuit circuit;
    private final AtomicIntegerArray inbound = new AtomicIntegerArray(Link.TRANSFER_SLOTS);

    /** What the receiver has said of each outbound transfer. It says so once. */
    private final AtomicIntegerArray outbound = new AtomicIntegerArray(Link.TRANSFER_SLOTS);

    Transfers(Circuit circuit) {
        this.circuit = circuit;
    }

    /** Leaves with the offer. */
    void open(int slot) {
        outbound.set(slot, Wire.PENDING);
        circuit.queue(Wire.OPEN, 0, slot);
    }

    boolean withdraw(int slot) {
        if (outbound.get(slot) == Wire.PENDING) {
            circuit.send(Wire.WITHDRAW, 0, slot);
            circuit.readUntil(() -> outbound.get(slot) != Wire.PENDING);
        }
        return !isComplete(slot);
    }

    boolean isComplete(int slot) {
        return outbound.get(slot) == Wire.DONE;
    }

    boolean isWithdrawn(int slot) {
        return inbound.get(slot) != Wire.PENDING;
    }

    /** The report leaves with the control word that follows. */
    boolean complete(int slot) {
        return settle(slot, Wire.DONE);
    }

    void onOpen(int slot) {
        inbound.set(slot, Wire.PENDING);
    }

    void onWithdraw(int slot) {
        settle(slot, Wire.WITHDRAWN);
        circuit.push();
    }

    void onSettled(int slot, boolean done) {
        outbound.set(slot, done ? Wire.DONE : Wire.WITHDRAWN);
    }

    // Synchronized so that the loser cannot tell the sender that the slot is free before the winner has reported.
    private synchronized boolean settle(int slot, int outcome) {
        boolean won = inbound.compareAndSet(slot, Wire.PENDING, outcome);
        if (won) {
            circuit.queue(Wire.SETTLED, outcome, slot);
        }
        return won;
    }
}
