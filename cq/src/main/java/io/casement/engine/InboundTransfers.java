package io.casement.engine;

import static java.util.Objects.requireNonNull;

import io.casement.Completion;
import io.casement.shm.memory.MappedBuffer;
import io.casement.shm.memory.Span;
import io.casement.transport.Link;
import io.casement.util.Chain;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * The receiving end of one link's large and synchronous messages. Once matched, the bytes are fetched in one copy if
 * the link can, and otherwise asked for in chunks.
 */
final class InboundTransfers {
    /** What one unit of a progress call's budget allows a one-copy path to move. */
    private static final long FETCH_BYTES_PER_FRAME = 16 * 1024;

    private static final long STALL_NANOS = TimeUnit.MILLISECONDS.toNanos(20);
    private static final int MAX_DOUBLINGS = 10;

    private final Connection connection;
    private final Engine engine;
    private final Link link;
    private final @Nullable Transfer[] slots = new Transfer[Link.TRANSFER_SLOTS];
    private final Chain<Transfer> fetching = new Chain<>();
    private int open;
    private boolean withdrawalsUnseen;

    InboundTransfers(Connection connection) {
        this.connection = connection;
        engine = connection.engine;
        link = connection.link;
    }

    boolean hasWork() {
        return !fetching.isEmpty() || withdrawalsUnseen;
    }

    boolean isEmpty() {
        return open == 0;
    }

    boolean isFree(long slot) {
        return Frames.isSlot(slot) && inUse(slot) == null;
    }

    void onOffer(int slot, long location, Arrival arrival) {
        Transfer transfer = slots[slot];
        if (transfer == null) {
            transfer = new Transfer(slot);
            slots[slot] = transfer;
        }
        transfer.arrival = arrival;
        transfer.location = location;
        transfer.accepted = false;
        transfer.restarts = 0;
        arrival.transfer = transfer;
        open++;
        // A withdrawal travels in the other ring, and can overtake its offer.
        if (!transfer.dropIfWithdrawn()) {
            engine.matcher.arrive(arrival);
        }
    }

    void onChunk(int slot, int attempt, MappedBuffer bytes) {
        Transfer transfer = inUse(slot);
        if (transfer != null && transfer.attempt == attempt) {
            transfer.onChunk(bytes);
        }
    }

    void onWithdrawn(long slot) {
        Transfer transfer = inUse(slot);
        if (engine.dispatcher.isInHandler()) {
            // Not now: the receive that this puts back could match the very message that is being handled.
            withdrawalsUnseen = true;
            engine.poller.activate(connection);
        } else if (transfer != null) {
            transfer.dropIfWithdrawn();
        }
    }

    int doWork(int budget) {
        if (withdrawalsUnseen) {
            withdrawalsUnseen = false;
            for (int slot = 0; slot < slots.length; slot++) {
                onWithdrawn(slot);
            }
        }
        Transfer transfer = fetching.first();
        return transfer == null ? 0 : transfer.fetch(budget);
    }

    /** Drops the transfers of a lost sender, none of whose sends had completed. */
    void dropAll() {
        // Unmatched ones first, or a receive that is put back would match one of them.
        for (boolean matchedToo : new boolean[] {false, true}) {
            for (Transfer transfer : slots) {
                if (transfer != null && transfer.arrival != null && (matchedToo || transfer.receive == null)) {
                    transfer.drop();
                }
            }
        }
    }

    private @Nullable Transfer inUse(long slot) {
        Transfer transfer = Frames.isSlot(slot) ? slots[(int) slot] : null;
        return transfer == null || transfer.arrival == null ? null : transfer;
    }

    /** One slot. Its bytes go to a receive, to a private copy for {@code poll}, or as yet nowhere. */
    final class Transfer {
        private final int slot;
        private final Chain.Node<Transfer> node = new Chain.Node<>(this);
        private final Span into = new Span();
        private @Nullable Arrival arrival;
        private @Nullable Receive receive;
        private @Nullable MappedBuffer copy;
        private long location;
        private long bytesReceived;
        /** Chunks of any other attempt are stale. */
        private int attempt;
        /** Whether an acceptance is out and no chunk has answered it, so that a new receive needs no other. */
        private boolean accepted;

        private int restarts;

        private Transfer(int slot) {
            this.slot = slot;
        }

        Arrival arrival() {
            return requireNonNull(arrival);
        }

        long bytesReceived() {
            return bytesReceived;
        }

        /**
         * How long the sender may stall once the receive's own time is up. It doubles whenever bytes had to be thrown
         * away, so that a loop of short receives does get a message from a slow sender.
         */
        long patienceNanos() {
            return bytesReceived == 0 ? STALL_NANOS : STALL_NANOS << Math.min(restarts, MAX_DOUBLINGS);
        }

        boolean dropIfWithdrawn() {
            boolean withdrawn = link.isWithdrawn(slot);
            if (withdrawn) {
                drop();
            }
            return withdrawn;
        }

        void start(Receive matched) {
            detach();
            receive = matched;
            matched.transfer = this;
            into.of(matched.into);
            begin();
        }

        /** Starts a private copy, unless it has begun. The message stays queued meanwhile. */
        void startCopy() {
            if (copy == null) {
                int length = (int) arrival().length;
                copy = engine.blocks.take(length);
                into.of(copy, 0, length);
                begin();
            }
        }

        /** Stops filling whatever was being filled. */
        void detach() {
            if (receive != null) {
                restarts += bytesReceived > 0 ? 1 : 0;
                receive.transfer = null;
                receive = null;
            }
            if (copy != null) {
                engine.blocks.give(copy);
                copy = null;
            }
            if (!accepted) {
                attempt++;
            }
            into.clear();
            node.unlink();
        }

        /** Ends the transfer without moving it. To its sender that counts as received, unless nobody was left to. */
        void discard() {
            if (!arrival().route().context.closed) {
                link.complete(slot);
            }
            close();
        }

        private void begin() {
            bytesReceived = 0;
            if (arrival().length == 0) {
                finish();
            } else if (location != Link.NOWHERE) {
                fetching.add(node);
                engine.poller.activate(connection);
            } else if (!accepted) {
                accepted = true;
                link.sendControl(Frames.ACCEPT, Frames.transferWord(slot, ++attempt));
            }
        }

        private int fetch(int budget) {
            long length = Math.min(arrival().length - bytesReceived, budget * FETCH_BYTES_PER_FRAME);
            boolean copied;
            try {
                copied = link.fetch(location, into, bytesReceived, length);
            } catch (RuntimeException unusableBuffer) {
                failReceive(unusableBuffer);
                return 1;
            }
            if (copied) {
                // Keeps a waiting sender from falling asleep, which would cost the end of the transfer a wake-up.
                link.flush();
                advance(length);
            } else {

                node.unlink();
                location = Link.NOWHERE;
                begin();
            }
            return (int) Math.ceilDiv(length, FETCH_BYTES_PER_FRAME);
        }

        private void onChunk(MappedBuffer bytes) {
            accepted = false;
            if (receive == null && copy == null) {
                detach();
            } else if (bytes.capacity() > arrival().length - bytesReceived) {
                link.fail("it holds a chunk that runs past the end of its message");
            } else {
                try {
                    into.copyFrom(bytes, bytesReceived, bytes.capacity());
                } catch (RuntimeException unusableBuffer) {
                    failReceive(unusableBuffer);
                    return;
                }
                advance(bytes.capacity());
            }
        }

        private void advance(long length) {
            bytesReceived += length;
            if (bytesReceived == arrival().length) {
                finish();
            }
        }

        private void finish() {
            if (!link.complete(slot)) {
                drop();
                return;
            }
            Arrival message = arrival();
            Receive matched = receive;
            connection.counts.addReceived(Frames.pathOf(location), 1, message.length);
            message.copy = copy;
            copy = null;
            close();
            if (matched != null) {
                engine.matcher.retire(message);
                matched.into.clear();
                matched.finish(Completion.Status.OK);
            }
        }

        private void failReceive(RuntimeException cause) {
            engine.requireOpen();
            requireNonNull(receive).fail(Completion.Status.FAILED, cause);
            engine.matcher.putBack(this);
        }

        /** The message is void. Its receive goes back to its old place, unless it was for this message alone. */
        private void drop() {
            Arrival message = arrival();
            Receive matched = receive;
            close();
            if (message.reserved) {
                if (matched != null) {
                    matched.finish(Completion.Status.CANCELLED);
                }
                return;
            }
            engine.matcher.retire(message);
            if (matched != null) {
                engine.matcher.repost(matched);
            }
        }

        private void close() {
            detach();
            arrival().transfer = null;
            arrival = null;
            open--;
            if (!connection.isLost()) {
                link.sendControl(Frames.FINISHED, slot);
            }
        }
    }
}
