package io.casement.fabric.link;

import static java.util.Objects.requireNonNull;

import io.casement.shm.memory.MappedBuffer;
import io.casement.transport.Link;
import io.casement.transport.Sideband;

/** Joins a link's fragments to the endpoint's reader of them. */
final class FabricSideband implements Sideband {
    /** A fragment is written once it is this long, so that its reader works while the next is filled. */
    private static final int EAGER_BYTES = 32 * 1024;

    private final Link link;
    private final Circuit circuit;
    private final Home home;
    private volatile boolean stalled;
    private volatile long fragmentsRead;
    private boolean endTold;

    FabricSideband(Link link, Circuit circuit, Home home) {
        this.link = link;
        this.circuit = circuit;
        this.home = home;
    }

    @Override
    public boolean hasRoom() {
        return circuit.output.hasSidebandRoom();
    }

    @Override
    public void add(int channel, MappedBuffer record, int length) {
        circuit.requireAdded(circuit.output.pack(channel, record, length));
        if (circuit.output.unwritten() >= EAGER_BYTES) {
            circuit.push();
        } else {
            circuit.use();
            home.alarm().nudge();
        }
    }

    @Override
    public void push() {
        circuit.push();
    }

    @Override
    public void poll() {
        circuit.poll();
    }

    @Override
    public void ring() {
        circuit.ring();
    }

    @Override
    public void fail(String reason) {
        circuit.fail(reason);
    }

    boolean isStalled() {
        return stalled;
    }

    long fragmentsRead() {
        return fragmentsRead;
    }

    /** Under the reading lock, as are the two that follow. With no reader there are no windows, and so no answer. */
    void onFragment(int channel, int count, MappedBuffer records) {
        Reader reader = home.readers().get();
        fragmentsRead = fragmentsRead() + 1;
        if (reader != null && reader.onFragment(link, channel, count, records) && !stalled) {
            stalled = true;
            home.alarm().nudge();
        }
    }

    void resume() {
        if (stalled) {
            stalled = requireNonNull(home.readers().get()).resume(link);
        }
    }

    void onEnd() {
        Reader reader = endTold ? null : home.readers().get();
        endTold = true;
        stalled = false;
        if (reader != null) {
            reader.onEnd(link);
        }
    }
}
