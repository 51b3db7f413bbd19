package io.casement.fabric.link;

import io.casement.shm.memory.MappedBuffer;
import io.casement.shm.memory.Mapping;
import io.casement.shm.memory.Span;
import io.casement.shm.ring.CompletionRing;
import io.casement.shm.ring.Frame;
import io.casement.shm.ring.HeaderRingLayout;
import io.casement.shm.ring.HeaderRingReader;
import io.casement.shm.ring.HeaderRingWriter;
import io.casement.transport.Link;
import io.casement.transport.Sideband;
import org.jspecify.annotations.Nullable;

/** A link between hosts, as the endpoint's thread sees it: rings of private memory that a {@link Circuit} fills. */
final class FabricLink extends Link {
    final Circuit circuit;

    private final Home home;
    private final Identity peer;
    private final long bell;
    private final Mapping memory;
    private final HeaderRingReader messages;
    private final CompletionRing controls;

    /** A claim can stay open for any time, while other threads write, so it is not made in the output itself. */
    private final MappedBuffer claim;

    private volatile boolean polled;
    private boolean reading = true;
    private boolean failed;

    FabricLink(Home home, Identity peer, long bell) {
        this.home = home;
        this.peer = peer;
        this.bell = bell;
        // Twice the credit, which covers what a ring loses at its end and what its reader has yet to publish.
        int capacity = 2 * peer.credit();
        int controlsAt = HeaderRingLayout.bytes(capacity);
        int claimAt = controlsAt + CompletionRing.BYTES;
        memory = Mapping.anonymous((long) claimAt + home.self().maxPayload());
        messages = new HeaderRingReader(memory, 0, capacity, () -> {});
        controls = new CompletionRing(memory, controlsAt);
        claim = new MappedBuffer(memory, claimAt, 0);
        circuit = new Circuit(
                this,
                home,
                peer,
                bell,
                new HeaderRingWriter(memory, 0, capacity),
                new CompletionRing(memory, controlsAt));
    }

    @Override
    public String peerName() {
        return peer.name();
    }

    @Override
    public long peerIncarnation() {
        return peer.incarnation();
    }

    @Override
    public boolean sharesMemory() {
        return false;
    }

    @Override
    public String carrier() {
        return peer.carrier();
    }

    @Override
    public Sideband sideband() {
        return circuit.sideband;
    }

    @Override
    public void use() {
        circuit.use();
    }

    @Override
    public long bytesCarried() {
        return circuit.output.written() + circuit.received();
    }

    @Override
    public int maxPayload() {
        return home.self().maxPayload();
    }

    @Override
    public long peerQueueLimit() {
        return peer.queueLimit();
    }

    @Override
    public void expectSend() {}

    @Override
    public @Nullable MappedBuffer tryClaim(int length) {
        if (!circuit.credit.covers(length)) {
            circuit.use();
            circuit.read(false);
        }
        if (isEnded() || !circuit.credit.covers(length)) {
            return null;
        }
        claim.resize(length);
        return claim;
    }

    @Override
    public void commit(int type, long word, int length) {
        add(type, word, length);
        circuit.push();
    }

    @Override
    public boolean tryWrite(int type, long word, Span bytes) {
        int length = (int) bytes.length();
        MappedBuffer room = tryClaim(length);
        if (room == null) {
            return false;
        }
        bytes.copyTo(0, room, length);
        commit(type, word, length);
        return true;
    }

    @Override
    public void commitNotice(int type, long word) {
        add(type, word, 0);
        if (circuit.isWanted()) {
            circuit.push();
        }
    }

    @Override
    public void abort() {
        claim.resize(0);
    }

    @Override
    public long unreadBytes() {
        return circuit.credit.unreadBytes();
    }

    @Override
    public @Nullable Frame peek() {
        return hasFrame() ? messages.peek() : null;
    }

    @Override
    public void consume() {
        int length = messages.recordLength();
        messages.consume();
        if (circuit.credit.consume(length)) {
            circuit.send(Wire.POSITION, 0, circuit.credit.position());
        }
    }

    @Override
    public boolean hasFrame() {
        if (reading && polled && !messages.hasRecord()) {
            circuit.poll();
        }
        return reading && messages.hasRecord();
    }

    @Override
    public boolean hasControl() {
        return !failed && controls.hasRecord();
    }

    @Override
    public void sendControl(int type, long word) {
        circuit.send(Wire.CONTROL, type, word);
    }

    @Override
    public boolean trySendControl(int type, long word) {
        sendControl(type, word);
        return true;
    }

    @Override
    public int readControl(CompletionRing.Handler handler) {
        return hasControl() ? controls.read(handler) : 0;
    }

    @Override
    public void openTransfer(int slot) {
        circuit.transfers.open(slot);
    }

    @Override
    public boolean withdraw(int slot) {
        return circuit.transfers.withdraw(slot);
    }

    @Override
    public boolean isComplete(int slot) {
        return circuit.transfers.isComplete(slot);
    }

    @Override
    public boolean isWithdrawn(int slot) {
        return circuit.transfers.isWithdrawn(slot);
    }

    @Override
    public boolean complete(int slot) {
        return circuit.transfers.complete(slot);
    }

    @Override
    public long locate(Span bytes) {
        return NOWHERE;
    }

    @Override
    public boolean fetch(long location, Span into, long from, long length) {
        return false;
    }

    @Override
    public @Nullable Mapping peerHeap() {
        return null;
    }

    @Override
    public long bell() {
        return bell;
    }

    /** The service thread rings for whatever it reads. */
    @Override
    public void setQuiet(boolean quiet) {}

    @Override
    public void setPolled(boolean nowPolled) {
        if (polled != nowPolled) {
            polled = nowPolled;
            if (!nowPolled) {
                home.alarm().wake();
            }
        }
    }

    @Override
    public void setCongested(boolean congested) {
        circuit.send(Wire.CONGESTION, 0, congested ? 1 : 0);
    }

    @Override
    public boolean isPeerCongested() {
        return circuit.credit.isPeerCongested();
    }

    @Override
    public boolean isEstablished() {
        return true;
    }

    @Override
    public boolean isEnded() {
        return circuit.isEnded();
    }

    @Override
    public void checkPeer() {
        circuit.read(false);
        Pipe pipe = circuit.pipe();
        if (pipe != null && pipe.isHungUp()) {
            circuit.readUntil(() -> false);
        }
    }

    @Override
    public boolean isBroken() {
        Circuit.Ending ending = circuit.ending();
        return ending != null && ending.broken();
    }

    @Override
    public String endReason() {
        Circuit.Ending ending = circuit.ending();
        return ending == null ? "has been lost" : ending.reason();
    }

    /** Nothing is ever lent to another host. */
    @Override
    public boolean isReleasedByPeer() {
        return true;
    }

    @Override
    public void end() {
        circuit.read(false);
        circuit.close();
    }

    @Override
    public void fail(String reason) {
        failed = true;
        reading = false;
        circuit.fail(reason);
    }

    @Override
    public void stopReadingFrames() {
        reading = false;
    }

    @Override
    public void release() {
        circuit.whileNobodyReads(memory::close);
    }

    boolean isPolled() {
        return polled;
    }

    private void add(int type, long word, int length) {
        circuit.credit.charge(length);
        circuit.requireAdded(circuit.output.add(Wire.MESSAGE, type, word, claim, length));
        claim.resize(0);
    }
}
