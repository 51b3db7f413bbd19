package io.casement.fabric.ofi;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.casement.fabric.link.Pipe;
import io.casement.shm.os.Diagnostics;
import io.casement.shm.wait.Deadline;
import java.io.IOException;
import java.net.ProtocolException;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.SelectionKey;
import java.security.SecureRandom;
import java.util.Arrays;
import java.util.BitSet;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** A stream of bytes as numbered datagrams. Its state is guarded by its port's lock. */
final class OfiPipe implements Pipe {
    /** How long a pipe is polled after its last datagram. A wake-up costs the next one a trip over the socket. */
    private static final long REST_NANOS = TimeUnit.MICROSECONDS.toNanos(500);

    /** How long after the socket's end the datagrams that were sent before it may still be coming. */
    private static final long DRAIN_NANOS = TimeUnit.MILLISECONDS.toNanos(20);

    private static final SecureRandom RANDOM = new SecureRandom();

    private final Port port;
    private final WakeLine line;
    private final long key = RANDOM.nextLong();
    private final Slots slots;
    private final Reassembly inbound;
    private final BitSet inFlight = new BitSet(Slots.COUNT);

    private long peerKey;
    private long peerAddress;
    private int maxLength;
    private int sequence;
    private int acknowledgedByPeer;
    private int acknowledged;
    private long datagramsSent;
    private long datagramsSeen;
    private long drainedAt = Deadline.NEVER;
    private @Nullable String fault;
    private boolean closed;

    OfiPipe(Port port, SelectionKey socket) throws IOException {
        this.port = port;
        line = new WakeLine(socket);
        inbound = new Reassembly(port.datagramBytes - Slots.HEADER_BYTES);
        synchronized (port) {
            slots = port.admit(this, key);
        }
    }

    /** The key (8), the longest datagram (4), the provider's name after its length (1), and the endpoint's address. */
    @Override
    public byte[] address() {
        byte[] provider = port.provider.getBytes(US_ASCII);
        return ByteBuffer.allocate(Long.BYTES + Integer.BYTES + 1 + provider.length + port.name.length)
                .order(ByteOrder.LITTLE_ENDIAN)
                .putLong(key)
                .putInt(port.datagramBytes)
                .put((byte) provider.length)
                .put(provider)
                .put(port.name)
                .array();
    }

    @Override
    public void join(byte[] address) throws IOException {
        ByteBuffer from = ByteBuffer.wrap(address).order(ByteOrder.LITTLE_ENDIAN);
        byte[] provider;
        try {
            peerKey = from.getLong();
            maxLength = Math.clamp(from.getInt(), Slots.HEADER_BYTES + 1, port.datagramBytes) - Slots.HEADER_BYTES;
            provider = new byte[Byte.toUnsignedInt(from.get())];
            from.get(provider);
        } catch (BufferUnderflowException e) {
            throw new ProtocolException("the other end's libfabric address is cut short");
        }
        String theirs = Diagnostics.printable(new String(provider, US_ASCII));
        if (!theirs.equals(port.provider)) {
            throw new ProtocolException("the other end uses the libfabric provider " + theirs + ", and this one "
                    + port.provider + ". Give both the same casement.ofi.provider");
        }
        synchronized (port) {
            peerAddress = port.addressOf(Arrays.copyOfRange(address, from.position(), address.length));
        }
    }

    @Override
    public int read(ByteBuffer into) throws IOException {
        synchronized (port) {
            if (!inbound.hasBytes()) {
                port.progress();
            }
            int count = inbound.read(into);
            if (count > 0) {
                // An answer is likely, which would carry the acknowledgement.
                drainedAt = Deadline.NEVER;
                acknowledgeIfOwed(Reassembly.WINDOW * 3 / 4);
                return count;
            }
            acknowledgeIfOwed(Reassembly.WINDOW / 2);
            if (fault == null && !line.isHungUp()) {
                return 0;
            }
            drainedAt = Math.min(drainedAt, Deadline.afterNanos(DRAIN_NANOS));
            if (Deadline.hasPassed(drainedAt) && !line.isHungUp()) {
                throw new ProtocolException(fault);
            }
            return Deadline.hasPassed(drainedAt) ? -1 : 0;
        }
    }

    @Override
    public void write(ByteBuffer from) throws IOException {
        synchronized (port) {
            boolean progressed = false;
            while (from.hasRemaining() && fault == null) {
                if (sequence - acknowledgedByPeer >= Reassembly.WINDOW
                        || !trySend(from, Math.min(from.remaining(), maxLength))) {
                    if (progressed) {
                        return;
                    }
                    port.progress();
                    progressed = true;
                }
            }
        }
    }

    @Override
    public void onSelected() {
        synchronized (port) {
            line.read();
        }
    }

    @Override
    public boolean watch(boolean input, boolean room, long idleNanos) {
        synchronized (port) {
            boolean busy = room || inbound.hasBytes() || needsPolling() || fault != null || line.isHungUp();
            return !input || (!busy && line.tryRest(datagramsSeen, idleNanos >= REST_NANOS));
        }
    }

    @Override
    public boolean needsPolling() {
        synchronized (port) {
            return !inFlight.isEmpty() || inbound.next() - acknowledged >= Reassembly.WINDOW / 2;
        }
    }

    @Override
    public boolean isHungUp() {
        synchronized (port) {
            line.read();
            return line.isHungUp();
        }
    }

    @Override
    public void close() {
        synchronized (port) {
            closed = true;
            line.close();
            inbound.close();
            port.expel(key, inFlight.cardinality());
            if (inFlight.isEmpty()) {
                port.recycle(slots);
            }
        }
    }

    void onDatagram(ByteBuffer bytes, int index, int length) {
        datagramsSeen++;
        int theirs = bytes.getInt(index + Slots.ACKNOWLEDGED);
        acknowledgedByPeer = theirs - acknowledgedByPeer > 0 ? theirs : acknowledgedByPeer;
        int count = length - Slots.HEADER_BYTES;
        if (count > 0 && !inbound.add(bytes.getInt(index + Slots.SEQUENCE), bytes, index + Slots.HEADER_BYTES, count)) {
            fault = "it sent a datagram out of turn";
        }
    }

    /** False if the port had stopped counting this send. */
    boolean onSent(long context, @Nullable String error) {
        inFlight.clear(slots.slotOf(context));
        if (error != null) {
            fault = "a send to it failed: " + error;
        }
        if (closed && inFlight.isEmpty()) {
            port.recycle(slots);
        }
        return !closed;
    }

    private void acknowledgeIfOwed(int threshold) {
        if (inbound.next() - acknowledged >= threshold && fault == null) {
            trySend(slots.bytes, 0);
        }
    }

    /** A datagram with no bytes only acknowledges, and takes no sequence number. */
    private boolean trySend(ByteBuffer from, int count) {
        int slot = inFlight.nextClearBit(0);
        if (slot == Slots.COUNT) {
            return false;
        }
        int at = slots.index(slot);
        slots.bytes
                .putLong(at + Slots.KEY, peerKey)
                .putInt(at + Slots.SEQUENCE, sequence)
                .putInt(at + Slots.ACKNOWLEDGED, inbound.next())
                .put(at + Slots.HEADER_BYTES, from, from.position(), count);
        line.beforeSending(datagramsSent + 1);
        try {
            if (!port.trySend(slots, slot, Slots.HEADER_BYTES + count, peerAddress)) {
                return false;
            }
        } catch (IOException e) {
            fault = e.getMessage();
            return false;
        }
        inFlight.set(slot);
        datagramsSent++;
        acknowledged = inbound.next();
        sequence += count > 0 ? 1 : 0;
        from.position(from.position() + count);
        return true;
    }
}
