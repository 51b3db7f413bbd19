package io.casement.fabric.link;

import io.casement.shm.memory.CorruptFileException;
import io.casement.shm.memory.MappedBuffer;
import io.casement.shm.memory.Mapping;
import io.casement.shm.memory.Span;
import io.casement.shm.ring.CompletionRing;
import io.casement.shm.ring.HeaderRingLayout;
import io.casement.shm.ring.HeaderRingReader;
import io.casement.shm.ring.HeaderRingWriter;
import io.casement.shm.ring.RecordLayout;
import io.casement.shm.ring.RingReader;
import io.casement.shm.ring.RingWriter;
import io.casement.transport.Link;
import io.casement.transport.Sideband;
import org.jspecify.annotations.Nullable;

/**
 * A link between hosts, as the endpoint's thread sees it: rings of private memory. A {@link Circuit} fills those that
 * come in. The one that goes out has a status that always asks for attention, so each frame is flushed to the circuit.
 */
final class FabricLink extends Link implements HeaderRingReader.Listener {
    private static final int STATUS = 0;
    private static final int OUTBOUND = RecordLayout.LINE;

    /** Holds the words of every transfer slot, since the thread that fills it cannot wait. */
    private static final int CONTROL_CAPACITY = 1 << 16;

    final Circuit circuit;

    private final Home home;
    private final Identity peer;
    private final long bell;
    private final Mapping memory;
    private final HeaderRingWriter writer;
    private final HeaderRingReader unflushed;
    private final HeaderRingReader reader;
    private final CompletionRing controls;

    private volatile boolean polled;
    private boolean failed;

    FabricLink(Home home, Identity peer, long bell) {
        this.home = home;
        this.peer = peer;
        this.bell = bell;
        int outbound = home.self().credit();
        // Twice the credit, which covers what a ring loses at its end and what its reader has yet to report.
        int inbound = 2 * peer.credit();
        int inboundAt = OUTBOUND + HeaderRingLayout.bytes(outbound);
        int controlsAt = inboundAt + HeaderRingLayout.bytes(inbound);
        memory = Mapping.anonymous((long) controlsAt + CompletionRing.bytes(CONTROL_CAPACITY));
        memory.putLong(STATUS, RecordLayout.OPEN | RecordLayout.QUIET);
        writer = new HeaderRingWriter(memory, OUTBOUND, outbound, STATUS, null);
        unflushed = new HeaderRingReader(memory, OUTBOUND, outbound, outbound / 8, this);
        reader = new HeaderRingReader(memory, inboundAt, inbound, peer.credit() / 8, this);
        controls = new CompletionRing(memory, controlsAt, CONTROL_CAPACITY);
        circuit = new Circuit(
                this,
                home,
                peer,
                bell,
                new HeaderRingWriter(memory, inboundAt, inbound, STATUS, null),
                new CompletionRing(memory, controlsAt, CONTROL_CAPACITY));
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
    public RingWriter writer() {
        return writer;
    }

    @Override
    public HeaderRingReader reader() {
        return reader;
    }

    @Override
    public long reserve(int length) {
        int recordLength = RecordLayout.recordLength(length);
        if (circuit.credit.room() < recordLength) {
            circuit.use();
            circuit.read(false);
        }
        long credit = circuit.credit.room();
        return isEnded() || credit < recordLength ? 0 : Math.min(writer.reserve(length), credit + 1);
    }

    @Override
    public void flush() {
        moveToOutput();
        circuit.push();
    }

    @Override
    public void flushNotice() {
        moveToOutput();
        if (circuit.isWanted()) {
            circuit.push();
        }
    }

    @Override
    public void fill() {
        if (polled && !failed) {
            circuit.poll();
        }
    }

    @Override
    public long unreadBytes() {
        return circuit.credit.unreadBytes();
    }

    @Override
    public int ringBytes() {
        return home.self().credit();
    }

    @Override
    public int peerRingBytes() {
        return peer.credit();
    }

    @Override
    public void onReport(boolean writerWaits) {
        if (circuit.credit.onConsumed(reader.position())) {
            circuit.send(Wire.POSITION, 0, reader.position());
        }
    }

    @Override
    public void onCorrupt(CorruptFileException cause) {
        fail(String.valueOf(cause.getMessage()));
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
        reader.stop();
        circuit.fail(reason);
    }

    @Override
    public void release() {
        circuit.whileNobodyReads(memory::close);
    }

    boolean isPolled() {
        return polled;
    }

    /** From any thread, as the link ends. */
    void refuseFrames() {
        memory.changeBits(STATUS, RecordLayout.OPEN, 0);
    }

    private void moveToOutput() {
        for (long header; (header = unflushed.peek()) != RingReader.NOTHING; unflushed.consume(header)) {
            MappedBuffer payload = unflushed.payload(header);
            circuit.credit.charge(RecordLayout.length(header));
            circuit.requireAdded(circuit.output.add(
                    Wire.MESSAGE, RecordLayout.type(header), unflushed.word(), payload, payload.capacity()));
        }
        unflushed.checkpoint();
    }
}
