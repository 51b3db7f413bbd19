package io.casement.tests.manual;

import static io.casement.tests.manual.Spec.field;
import static io.casement.tests.manual.Spec.from;
import static io.casement.tests.manual.Spec.get;
import static io.casement.tests.manual.Spec.number;
import static io.casement.tests.manual.Spec.put;
import static io.casement.tests.manual.Spec.roundUp;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.VarHandle;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/**
 * An endpoint with one link, written from docs/layouts.md alone, as one in C would be. It runs in turn with its peer on
 * one thread, so the rings need no ordering. It leaves out {@code FUTEX_WAKE}, which only makes a sleeper late.
 */
final class ForeignClient implements AutoCloseable {
    static final String NAME = "foreign";
    static final long QUEUE_LIMIT = 4096;

    private static final long CAPACITY = number("HeaderRingLayout.MIN_CAPACITY");
    private static final long LINE = number("HeaderRingLayout.LINE");
    private static final long CONTROL_BYTES = number("CompletionRing.word") + Spec.width("CompletionRing.word");
    private static final VarHandle LONG = JAVA_LONG.varHandle();

    final long peerIncarnation;
    final Side peer;

    private final SharedFile ownFile;
    private final SharedFile peerFile;
    private final SharedFile link;
    private final Side own;
    private long written;

    record Frame(long type, long word, MemorySegment payload) {}

    record Control(long type, long word) {}

    record Side(MemorySegment block, MemorySegment direction) {
        long capacity() {
            return get(block, "LinkLayout.RING_CAPACITY");
        }

        boolean has(String flag) {
            return (status() & number("LinkLayout." + flag)) != 0;
        }

        MemorySegment transferState(long slot) {
            return field(direction, "LinkLayout.transfer states").asSlice(slot * Long.BYTES, Long.BYTES);
        }

        private long status() {
            return (long) LONG.getAcquire(block, number("LinkLayout.STATUS"));
        }

        private MemorySegment record(long position) {
            return from(direction, "LinkLayout.HEADER_RING").asSlice(position % capacity());
        }

        private MemorySegment trailer() {
            return from(direction, "LinkLayout.HEADER_RING").asSlice(capacity());
        }

        private MemorySegment control(long position) {
            return field(direction, "LinkLayout.COMPLETION_RING").asSlice(position % number("CompletionRing.CAPACITY"));
        }

        private MemorySegment controlTrailer() {
            return field(direction, "LinkLayout.COMPLETION_RING").asSlice(number("CompletionRing.CAPACITY"));
        }
    }

    ForeignClient(Path domain, long incarnation, String peerName) throws IOException {
        ownFile = SharedFile.publish(
                domain.resolve(NAME + ".endpoint"), incarnation, number("EndpointLayout.MIN_BYTES"), bytes -> {
                    put(bytes, "EndpointLayout.INCARNATION", incarnation);
                    put(bytes, "EndpointLayout.PID", ProcessHandle.current().pid());
                    put(bytes, "EndpointLayout.RING_CAPACITY", CAPACITY);
                    put(bytes, "EndpointLayout.QUEUE_LIMIT", QUEUE_LIMIT);
                    put(bytes, "EndpointLayout.LINK_LIMIT", 1);
                });
        peerFile = SharedFile.open(domain.resolve(peerName + ".endpoint"));
        assertThat(peerFile.isHeldBy(0)).isTrue();
        peerIncarnation = get(peerFile.bytes, "EndpointLayout.INCARNATION");

        boolean isFirst = incarnation < peerIncarnation;
        String ownBlock = isFirst ? "LinkLayout.first block" : "LinkLayout.second block";
        String peerBlock = isFirst ? "LinkLayout.second block" : "LinkLayout.first block";
        Path path = domain.resolve("%016x-%016x-0.link"
                .formatted(Math.min(incarnation, peerIncarnation), Math.max(incarnation, peerIncarnation)));
        long ticket = (long) LONG.getAndAdd(peerFile.bytes, number("EndpointLayout.TICKETS"), 1L);
        long length = number("LinkLayout.directions") + directionLength(ownFile) + directionLength(peerFile);
        link = SharedFile.publish(path, incarnation, length, bytes -> {
            put(bytes, "LinkLayout.TICKET", ticket);
            describe(field(bytes, ownBlock), NAME, ownFile);
            describe(field(bytes, peerBlock), peerName, peerFile);
        });
        MemorySegment directions = from(link.bytes, "LinkLayout.directions");
        own = new Side(field(link.bytes, ownBlock), directions.asSlice(isFirst ? 0 : directionLength(peerFile)));
        peer = new Side(field(link.bytes, peerBlock), directions.asSlice(isFirst ? directionLength(ownFile) : 0));

        JAVA_INT.varHandle().getAndAdd(peerFile.bytes, number("EndpointLayout.KNOCKS"), 1);
        set("ATTACHED");
    }

    void set(String flag) {
        LONG.getAndBitwiseOr(own.block(), number("LinkLayout.STATUS"), number("LinkLayout." + flag));
        ring();
    }

    /** False if there is no room. */
    boolean tryWrite(long type, long word, MemorySegment payload) {
        long used = number("HeaderRingLayout.PAYLOAD_OFFSET") + payload.byteSize();
        long length = roundUp(used, LINE);
        long start = written % CAPACITY + length > CAPACITY ? roundUp(written, CAPACITY) : written;
        if (start + length >= get(own.trailer(), "HeaderRingLayout.HEAD_OFFSET") + CAPACITY) {
            return false;
        }
        if (start != written) {
            putHeader(start, 0, 0);
            putHeader(written, start - written, number("HeaderRingLayout.SKIP"));
        }
        put(own.record(start), "HeaderRingLayout.WORD_OFFSET", word);
        from(own.record(start), "HeaderRingLayout.PAYLOAD_OFFSET").copyFrom(payload);
        written = start + length;
        putHeader(written, 0, 0);
        putHeader(start, length, (type << number("HeaderRingLayout.TYPE_SHIFT")) + length - used);
        if (peer.has("QUIET")) {
            ring();
        }
        return true;
    }

    /** Every frame that has come. */
    List<Frame> read() {
        List<Frame> frames = new ArrayList<>();
        long position = get(peer.trailer(), "HeaderRingLayout.HEAD_OFFSET");
        for (long length; (length = get(peer.record(position), "HeaderRingLayout.length")) != 0; position += length) {
            MemorySegment record = peer.record(position);
            long type = get(record, "HeaderRingLayout.type");
            if (type != number("HeaderRingLayout.SKIP")) {
                MemorySegment payload =
                        from(record.asSlice(0, length - type % LINE), "HeaderRingLayout.PAYLOAD_OFFSET");
                frames.add(new Frame(
                        type >> number("HeaderRingLayout.TYPE_SHIFT"),
                        get(record, "HeaderRingLayout.WORD_OFFSET"),
                        MemorySegment.ofArray(payload.toArray(JAVA_BYTE))));
            }
        }
        put(peer.trailer(), "HeaderRingLayout.HEAD_OFFSET", position);
        if (get(peer.trailer(), "HeaderRingLayout.WANTS_ROOM_OFFSET") != 0 && peer.has("QUIET")) {
            ring();
        }
        return frames;
    }

    void writeControl(String type, long word) {
        long position = get(own.controlTrailer(), "RingBufferDescriptor.TAIL_POSITION_OFFSET");
        put(own.controlTrailer(), "RingBufferDescriptor.TAIL_POSITION_OFFSET", position + CONTROL_BYTES);
        own.control(position + CONTROL_BYTES).set(JAVA_LONG, 0, 0);
        put(own.control(position), "CompletionRing.type", number("Frames." + type));
        put(own.control(position), "CompletionRing.word", word);
        put(own.control(position), "CompletionRing.length", CONTROL_BYTES);
        ring();
    }

    List<Control> readControls() {
        List<Control> controls = new ArrayList<>();
        long position = get(peer.controlTrailer(), "RingBufferDescriptor.HEAD_POSITION_OFFSET");
        for (long length; (length = get(peer.control(position), "CompletionRing.length")) > 0; position += length) {
            MemorySegment record = peer.control(position);
            controls.add(new Control(get(record, "CompletionRing.type"), get(record, "CompletionRing.word")));
        }
        put(peer.controlTrailer(), "RingBufferDescriptor.HEAD_POSITION_OFFSET", position);
        return controls;
    }

    /** To its peer this is a death, unless it has set {@code RELEASED}. */
    @Override
    public void close() {
        List.of(link, peerFile, ownFile).forEach(SharedFile::close);
    }

    private void ring() {
        long bit = 1L << (peer.status() >> number("LinkLayout.BELL_SHIFT"));
        LONG.getAndBitwiseOr(peerFile.bytes, number("EndpointLayout.DOORBELL"), bit);
        JAVA_INT.varHandle().getAndSet(peerFile.bytes, number("EndpointLayout.SLEEPING"), 0);
    }

    private void putHeader(long position, long length, long type) {
        put(own.record(position), "HeaderRingLayout.type", type);
        put(own.record(position), "HeaderRingLayout.length", length);
    }

    private static long directionLength(SharedFile endpoint) {
        long ring = get(endpoint.bytes, "EndpointLayout.RING_CAPACITY") + number("RingBufferDescriptor.TRAILER_LENGTH");
        return roundUp(number("LinkLayout.HEADER_RING") + ring, number("VirtualMemory.PAGE_BYTES"));
    }

    private static void describe(MemorySegment block, String name, SharedFile endpoint) {
        Spec.putText(block, "LinkLayout.NAME", name);
        put(block, "LinkLayout.RING_CAPACITY", get(endpoint.bytes, "EndpointLayout.RING_CAPACITY"));
        put(block, "LinkLayout.QUEUE_LIMIT", get(endpoint.bytes, "EndpointLayout.QUEUE_LIMIT"));
    }
}
