package io.casement.engine;

import io.casement.Completion;
import io.casement.shm.memory.MappedBuffer;
import io.casement.transport.Link;
import io.casement.util.Chain;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The sending end of one link's large and synchronous messages. A slot is taken with the offer and is free again only
 * when the receiver says so, which is also what bounds the control words that either side can owe.
 */
final class OutboundTransfers {
    /** Slots that the user's lane leaves for the library's. */
    private static final int RESERVED_SLOTS = 64;

    /** In shared memory, the receiver cannot start before the first chunk is in, nor end before the last. */
    private static final int SHARED_CHUNK_BYTES = 8 * 1024;

    private final int chunkBytes;
    private final Link link;
    /** Null in a slot that is free, or whose send was withdrawn. */
    private final @Nullable Send[] sends = new Send[Link.TRANSFER_SLOTS];

    private final BitSet taken = new BitSet(Link.TRANSFER_SLOTS);
    private final Chain<Send> streaming = new Chain<>();
    private final Connection connection;
    private int takenCount;

    OutboundTransfers(Connection connection) {
        this.connection = connection;
        link = connection.link;
        chunkBytes = link.sharesMemory() ? Math.min(link.maxPayload(), SHARED_CHUNK_BYTES) : link.maxPayload();
    }

    boolean isStreaming() {
        return !streaming.isEmpty();
    }

    boolean hasSlotFor(Send send) {
        return takenCount < Link.TRANSFER_SLOTS - (Frames.laneOf(send.route().context.id) == 0 ? RESERVED_SLOTS : 0);
    }

    /** Gives the send a slot, and returns it. */
    int open(Send send) {
        int slot = taken.nextClearBit(0);
        taken.set(slot);
        takenCount++;
        sends[slot] = send;
        send.slot = slot;
        link.openTransfer(slot);
        return slot;
    }

    /** The sends that have been offered and have not ended. */
    List<Send> open() {
        return Arrays.stream(sends).filter(Objects::nonNull).toList();
    }

    /** Takes a send out of its slot. False if the receiver had already won it. */
    boolean withdraw(Send send) {
        int slot = send.slot;
        vacate(send);
        boolean withdrawn = link.withdraw(slot);
        if (withdrawn && !link.isEnded()) {
            link.sendControl(Frames.WITHDRAWN, slot);
        } else if (!withdrawn) {
            count(send);
        }
        return withdrawn;
    }

    void onAccept(int slot, int attempt) {
        Send send = Frames.isSlot(slot) ? sends[slot] : null;
        if (send != null) {
            send.attempt = attempt;
            send.location = Link.NOWHERE;
            send.bytesStreamed = 0;
            if (!send.node.isLinked()) {
                streaming.add(send.node);
                connection.engine.poller.activate(connection);
            }
        }
    }

    void onFinished(long word) {
        int slot = (int) word;
        if (!Frames.isSlot(word) || !taken.get(slot)) {
            link.fail("it finishes transfer " + word + ", which is not open");
            return;
        }
        taken.clear(slot);
        takenCount--;
        Send send = sends[slot];
        if (send != null) {
            vacate(send);
            if (!link.isComplete(slot)) {
                // Finished and not done: the receiver has left the group, or its collectives have ended.
                send.failForLossOf(send.route().culprit());
            } else {
                count(send);
                send.finish(Completion.Status.OK);
            }
        }
    }

    /**
     * Writes up to {@code budget} chunks. Each is small enough for the receiver to copy one out as the next goes in.
     */
    int stream(int budget) {
        int chunks = 0;
        for (Send send; chunks < budget && (send = streaming.first()) != null && tryChunk(send); ) {
            chunks++;
        }
        return chunks;
    }

    private boolean tryChunk(Send send) {
        int length = (int) Math.min(send.length - send.bytesStreamed, chunkBytes);
        Outbox outbox = connection.outbox;
        if (!outbox.tryReserve(length)) {
            return false;
        }
        MappedBuffer room = outbox.writer.claim(Frames.CHUNK, Frames.transferWord(send.slot, send.attempt), length);
        try {
            send.payload.copyTo(send.bytesStreamed, room, length);
        } catch (RuntimeException unusableBuffer) {
            outbox.writer.abort();
            if (withdraw(send)) {
                send.fail(Completion.Status.FAILED, unusableBuffer);
            } else {
                send.finish(Completion.Status.OK);
            }
            return true;
        }
        outbox.commit();
        send.bytesStreamed += length;
        connection.engine.bytesStreamed += length;
        if (send.bytesStreamed == send.length) {
            send.node.unlink();
        }
        return true;
    }

    private void count(Send send) {
        connection.counts.addSent(Frames.pathOf(send.location), 1, send.length);
    }

    private void vacate(Send send) {
        sends[send.slot] = null;
        send.slot = -1;
        send.node.unlink();
    }
}
