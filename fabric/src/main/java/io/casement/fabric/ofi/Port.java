package io.casement.fabric.ofi;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import io.casement.shm.os.ForeignFunction;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.ArrayDeque;
import java.util.BitSet;
import java.util.Deque;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.Map;
import org.agrona.collections.Long2ObjectHashMap;

/**
 * One libfabric endpoint, which all the pipes on its device share. Its receives take any datagram from anyone. Each
 * starts with the random key of a pipe, which only a peer that proved the secret was told, and one that does not is
 * dropped. Everything here and in its pipes happens under this object's lock.
 */
final class Port implements AutoCloseable {
    /** Longer ones would take the providers' rendezvous paths, where a killed peer leaves a send unfinished. */
    private static final int MAX_DATAGRAM_BYTES = 8192;

    private static final int MAX_RECEIVES = 64;

    private static final int ENTRIES_PER_READ = 16;

    final String provider;
    final byte[] name;
    final int datagramBytes;

    private final Libfabric library;
    private final OfiObjects objects;
    private final int prefixBytes;
    private final int sendLimit;
    private final Slots receives;
    private final MemorySegment entries = Arena.ofAuto().allocate(Abi.ENTRY_BYTES * ENTRIES_PER_READ, Long.BYTES);
    private final ForeignFunction send;
    private final ForeignFunction receive;
    private final ForeignFunction readQueue;
    private final BitSet unposted = new BitSet();
    private final Long2ObjectHashMap<OfiPipe> byKey = new Long2ObjectHashMap<>();

    /** Every pipe that is open, or has closed with sends that the provider may still be reading. */
    private final Long2ObjectHashMap<OfiPipe> bySendContext = new Long2ObjectHashMap<>();

    /** A registration may have to outlast the endpoint, so the buffers of closed pipes are used again. */
    private final Deque<Slots> spareSlots = new ArrayDeque<>();

    private final Map<String, Long> addresses = new HashMap<>();
    private int sendsInFlight;
    private boolean closed;

    Port(Offer offer) throws IOException {
        library = offer.library;
        provider = offer.provider();
        prefixBytes = offer.prefixBytes();
        datagramBytes = (int) Math.min(MAX_DATAGRAM_BYTES, offer.maxMessageBytes() - prefixBytes);
        sendLimit = Math.clamp(offer.sendQueueSize(), 1, OfiObjects.MAX_OPERATIONS);
        int receiveCount = Math.clamp(offer.receiveQueueSize(), 1, MAX_RECEIVES);
        // With room for the sends to dead peers, which are no longer counted and may yet complete.
        objects = new OfiObjects(offer, 2 * (sendLimit + receiveCount));
        try {
            name = objects.name();
            receives = new Slots(objects, receiveCount, prefixBytes, datagramBytes);
        } catch (IOException e) {
            objects.close();
            throw e;
        }
        send = new ForeignFunction(Abi.TAGGED_SEND.of(objects.endpoint)).with(0, objects.endpoint);
        receive = new ForeignFunction(Abi.TAGGED_RECEIVE.of(objects.endpoint))
                .with(0, objects.endpoint)
                .with(2, (long) prefixBytes + datagramBytes)
                .with(3, receives.descriptor)
                .with(4, Abi.ANY_ADDRESS)
                .with(6, offer.everyTag());
        readQueue = new ForeignFunction(Abi.CQ_READ.of(objects.queue))
                .with(0, objects.queue)
                .with(1, entries.address())
                .with(2, ENTRIES_PER_READ);
        unposted.set(0, receiveCount);
        postReceives();
    }

    /** Gives the pipe its buffers for sending. */
    Slots admit(OfiPipe pipe, long key) throws IOException {
        Slots slots =
                spareSlots.isEmpty() ? new Slots(objects, Slots.COUNT, prefixBytes, datagramBytes) : spareSlots.pop();
        byKey.put(key, pipe);
        for (int slot = 0; slot < Slots.COUNT; slot++) {
            bySendContext.put(slots.context(slot), pipe);
        }
        return slots;
    }

    /** Gives the handle for a peer's address. None is inserted twice or removed, since providers differ over both. */
    long addressOf(byte[] peerName) throws IOException {
        String text = HexFormat.of().formatHex(peerName);
        Long handle = addresses.get(text);
        if (handle == null) {
            handle = objects.insert(peerName);
            addresses.put(text, handle);
        }
        return handle;
    }

    /** Fences a pipe off: nothing with its key is taken again. */
    void expel(long key, int unfinishedSends) {
        byKey.remove(key);
        sendsInFlight -= unfinishedSends;
    }

    /** Takes back the buffers of a pipe that has been expelled, once its last send has ended. */
    void recycle(Slots slots) {
        for (int slot = 0; slot < Slots.COUNT; slot++) {
            bySendContext.remove(slots.context(slot));
        }
        spareSlots.push(slots);
    }

    /** False if the provider has no room now, or is still connecting. */
    boolean trySend(Slots slots, int slot, int length, long address) throws IOException {
        if (sendsInFlight >= sendLimit) {
            return false;
        }
        long result = send.with(1, slots.buffer(slot))
                .with(2, (long) prefixBytes + length)
                .with(3, slots.descriptor)
                .with(4, address)
                .with(6, slots.context(slot))
                .call();
        if (result == Abi.AGAIN) {
            return false;
        }
        library.require("fi_tsend", result);
        sendsInFlight++;
        return true;
    }

    /** Lets the provider make progress, and passes what has completed to its pipe. */
    void progress() throws IOException {
        if (closed) {
            return;
        }
        // Not straight after the completions, whose reader is waiting.
        if (!unposted.isEmpty()) {
            postReceives();
        }
        long count = readQueue.call();
        if (count == Abi.ERROR_AVAILABLE) {
            takeError();
        } else if (count != Abi.AGAIN) {
            library.require("fi_cq_read", count);
        }
        for (long at = 0; at < count * Abi.ENTRY_BYTES; at += Abi.ENTRY_BYTES) {
            complete(entries.get(JAVA_LONG, at + Abi.ENTRY_CONTEXT), entries.get(JAVA_LONG, at + Abi.ENTRY_LENGTH), 0);
        }
    }

    @Override
    public synchronized void close() {
        closed = true;
        objects.close();
        receives.memory.close();
        spareSlots.forEach(slots -> slots.memory.close());
    }

    private void complete(long context, long length, int error) {
        int slot = receives.slotOf(context);
        if (slot < 0) {
            OfiPipe sender = bySendContext.get(context);
            if (sender != null && sender.onSent(context, error == 0 ? null : library.describe(error))) {
                sendsInFlight--;
            }
            return;
        }
        unposted.set(slot);
        long datagram = length - prefixBytes;
        boolean whole = error == 0 && datagram >= Slots.HEADER_BYTES && datagram <= datagramBytes;
        OfiPipe pipe = whole ? byKey.get(receives.bytes.getLong(receives.index(slot) + Slots.KEY)) : null;
        if (pipe != null) {
            pipe.onDatagram(receives.bytes, receives.index(slot), (int) datagram);
        }
    }

    private void takeError() {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment entry = arena.allocate(Abi.STRUCT_BYTES, Long.BYTES);
            if (ForeignFunction.call(Abi.CQ_READ_ERROR.of(objects.queue), objects.queue, entry.address(), 0) > 0) {
                complete(
                        entry.get(JAVA_LONG, Abi.ENTRY_CONTEXT),
                        0,
                        Math.max(Math.abs(entry.get(JAVA_INT, Abi.ENTRY_ERROR)), 1));
            }
        }
    }

    private void postReceives() throws IOException {
        for (int slot = unposted.nextSetBit(0); slot >= 0; slot = unposted.nextSetBit(slot + 1)) {
            long result = receive.with(1, receives.buffer(slot))
                    .with(7, receives.context(slot))
                    .call();
            if (result == Abi.AGAIN) {
                return;
            }
            library.require("fi_trecv", result);
            unposted.clear(slot);
        }
    }
}
