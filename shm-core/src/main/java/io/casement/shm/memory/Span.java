package io.casement.shm.memory;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import io.casement.shm.os.ProcessMemory;
import io.casement.shm.raw.Raw;
import java.lang.foreign.MemorySegment;
import java.lang.ref.Reference;
import java.nio.ByteBuffer;
import org.agrona.BufferUtil;
import org.agrona.DirectBuffer;
import org.jspecify.annotations.Nullable;

/**
 * A reusable reference to a range of a caller's bytes, whether they came as a segment or as an Agrona buffer, so that
 * one code path serves both and allocates for neither. For one thread at a time.
 *
 * <p>References are stored only when they change, because the collector's write barrier costs more than the test.
 */
@SuppressWarnings("ReachabilityFenceUsage") // A copy that throws has touched no memory.
public final class Span {
    private MemorySegment segment = MemorySegment.NULL;
    private byte @Nullable [] array;
    private @Nullable Object owner;
    private long offset;
    private long length;

    public Span of(MemorySegment memory, long from, long size) {
        requireWithin(from, size, memory.byteSize());
        return point(memory, null, null, from, size);
    }

    public Span of(MemorySegment memory) {
        return point(memory, null, null, 0, memory.byteSize());
    }

    public Span of(DirectBuffer buffer, int from, int size) {
        if (buffer instanceof MappedBuffer mapped) {
            return point(Raw.ALL, null, mapped.mapping, mapped.addressOf(from, size), size);
        }
        requireWithin(from, size, buffer.capacity());
        byte[] bytes = buffer.byteArray();
        if (bytes == null) {
            // The wrapper may be pointed elsewhere before a request ends, so it is the memory's owner that is kept.
            ByteBuffer backing = buffer.byteBuffer();
            return point(Raw.ALL, null, backing == null ? buffer : backing, buffer.addressOffset() + from, size);
        }
        return point(MemorySegment.NULL, bytes, null, arrayIndex(buffer, from), size);
    }

    public Span of(Mapping mapping, long from, long size) {
        return point(Raw.ALL, null, mapping, mapping.addressOf(from, size), size);
    }

    public Span of(Span other, long from, long size) {
        return point(other.segment, other.array, other.owner, other.offsetOf(from, size), size);
    }

    public Span of(Span other) {
        return of(other, 0, other.length);
    }

    /** Drops the reference to the caller's memory. */
    public void clear() {
        point(MemorySegment.NULL, null, null, 0, 0);
    }

    public long length() {
        return length;
    }

    /** Returns the address of the first byte, or 0 if the bytes are on the Java heap. */
    public long nativeAddress() {
        return array == null && segment.isNative() ? segment.address() + offset : 0;
    }

    /** Returns true if the first byte lies in a range of native memory. */
    public boolean startsWithin(long address, long size) {
        return nativeAddress() >= address && nativeAddress() < address + size;
    }

    /** Returns the offset of these bytes in a mapping, or -1 if they are elsewhere. */
    public long offsetIn(Mapping mapping) {
        long distance = nativeAddress() - mapping.addressOf(0, 0);
        return distance >= 0 && distance <= mapping.length() - length ? distance : -1;
    }

    /** Throws now what a later copy would: closed, confined to another thread, or read-only. */
    public void requireAccess(boolean write) {
        requireAccess(segment, write);
    }

    public static void requireAccess(MemorySegment segment, boolean write) {
        if (!segment.scope().isAlive()) {
            throw new IllegalStateException("The buffer's arena has been closed");
        }
        if (!segment.isAccessibleBy(Thread.currentThread())) {
            throw new WrongThreadException("The buffer's arena is confined to another thread");
        }
        if (write && segment.isReadOnly()) {
            throw new IllegalArgumentException("The buffer to be filled is read-only");
        }
    }

    public void copyTo(long from, Mapping target, long targetOffset, long size) {
        requireWithin(from, size, length);
        copyToAddress(from, target.addressOf(targetOffset, size), size);
        Reference.reachabilityFence(target);
    }

    public void copyFrom(Mapping source, long sourceOffset, long to, long size) {
        requireWithin(to, size, length);
        copyFromAddress(source.addressOf(sourceOffset, size), to, size);
        Reference.reachabilityFence(source);
    }

    public void copyTo(long from, MappedBuffer target, int size) {
        requireWithin(from, size, length);
        copyToAddress(from, target.addressOf(0, size), size);
        Reference.reachabilityFence(target);
    }

    public void copyFrom(MappedBuffer source, long to, int size) {
        requireWithin(to, size, length);
        copyFromAddress(source.addressOf(0, size), to, size);
        Reference.reachabilityFence(source);
    }

    /** Returns a span over a copy of these bytes on the Java heap. */
    public Span copyToHeap() {
        MemorySegment copy = MemorySegment.ofArray(new long[Math.toIntExact(Math.ceilDiv(length, Long.BYTES))]);
        if (array == null) {
            MemorySegment.copy(segment, offset, copy, 0, length);
        } else {
            MemorySegment.copy(array, (int) offset, copy, JAVA_BYTE, 0, (int) length);
        }
        Reference.reachabilityFence(this);
        return new Span().of(copy, 0, length);
    }

    /** Copies part of the span to an address with no bounds check. The caller must have checked both ranges. */
    public void copyToAddress(long from, long address, long size) {
        if (array == null) {
            Copies.toAddress(segment, offset + from, this, address, size);
        } else {
            MemorySegment.copy(array, (int) (offset + from), Raw.ALL, JAVA_BYTE, address, (int) size);
        }
    }

    /** Fills part of the span from an address with no bounds check. The caller must have checked both ranges. */
    public void copyFromAddress(long address, long to, long size) {
        if (array == null) {
            Copies.fromAddress(this, address, segment, offset + to, size);
        } else {
            MemorySegment.copy(Raw.ALL, JAVA_BYTE, address, array, (int) (offset + to), (int) size);
        }
    }

    /** Copies from another process. Returns false if this span is on the Java heap, or the kernel refuses. */
    public boolean copyFrom(ProcessMemory source, long remoteAddress, long to, long size) {
        requireAccess(true);
        boolean copied = nativeAddress() != 0 && source.read(remoteAddress, segment, offsetOf(to, size), size);
        Reference.reachabilityFence(this);
        return copied;
    }

    /** Returns the array offset of a heap buffer's index. BufferUtil needs Unsafe, but so did that buffer. */
    static int arrayIndex(DirectBuffer buffer, int index) {
        return (int) (buffer.addressOffset() - BufferUtil.ARRAY_BASE_OFFSET) + index;
    }

    private long offsetOf(long from, long size) {
        requireWithin(from, size, length);
        return offset + from;
    }

    // Spelled out, because the JIT does not always inline the three calls of Objects.checkFromIndexSize.
    static void requireWithin(long from, long size, long bound) {
        if ((from | size) < 0 || size > bound - from) {
            throw outside(from, size, bound);
        }
    }

    private static IndexOutOfBoundsException outside(long from, long size, long bound) {
        return new IndexOutOfBoundsException(size + " bytes at offset " + from + " lie outside a buffer of " + bound);
    }

    @SuppressWarnings({"ReferenceEquality", "MemorySegmentReferenceEquality"})
    private Span point(MemorySegment memory, byte @Nullable [] bytes, @Nullable Object keep, long from, long size) {
        if (segment != memory || array != bytes || owner != keep) {
            segment = memory;
            array = bytes;
            owner = keep;
        }
        offset = from;
        length = size;
        return this;
    }
}
