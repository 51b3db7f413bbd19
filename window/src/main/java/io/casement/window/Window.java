package io.casement.window;

import io.casement.Endpoint;
import io.casement.Peer;
import io.casement.Reduction;
import io.casement.window.local.LocalWindow;
import io.casement.window.local.Windows;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.time.Duration;
import org.agrona.DirectBuffer;
import org.agrona.MutableDirectBuffer;
import org.jspecify.annotations.Nullable;

/**
 * Memory that one endpoint owns and any of its peers may read and write, with no part played by the owner. For its
 * endpoint's thread, except {@link #close}.
 *
 * <p>Offsets are bytes. Every call is done with its buffers on return. Puts are unordered until a {@link #flush} or an
 * unlock. All atomics and accumulates are atomic with each other per element, and must be aligned to their element;
 * puts, gets and {@link #segment()} are outside that. An operation out of range throws {@link
 * IndexOutOfBoundsException} and changes nothing.
 *
 * <p>The memory lasts while anyone has the window open, even if its owner dies. Once the owner's name has created
 * another window in its place, the next flush, lock or atomic throws {@link IllegalStateException}.
 */
public sealed interface Window extends AutoCloseable permits LocalWindow {
    /**
     * Creates a window of zeros, in place of any that an earlier life left under this name.
     *
     * @throws IllegalStateException if this endpoint has a window of this name open
     * @throws java.io.UncheckedIOException if the shared file system has no room
     */
    static Window create(Endpoint owner, String name, long size) {
        return Windows.of(owner).create(name, size);
    }

    /**
     * Waits for a peer to have a window of this name, and attaches to it.
     *
     * @throws io.casement.WaitTimeoutException if it has none in time
     * @throws io.casement.PeerLostException if the peer is lost first
     */
    static Window attach(Peer owner, String name, Duration timeout) {
        return Windows.of(owner).attach(owner, name, timeout);
    }

    /**
     * As {@link #attach}, but gives null until the background thread has attached. Call it again later. For a lost peer
     * it always gives null.
     */
    static @Nullable Window tryAttach(Peer owner, String name) {
        return Windows.of(owner).tryAttach(owner, name);
    }

    String name();

    long size();

    /** The memory itself, aligned to a page. Throws when used after the window has closed. */
    MemorySegment segment();

    /** Whether the window's owner lives and still has it open. Makes a system call. */
    boolean isOwnerAlive();

    /**
     * Limits how long an operation waits for a process that has stopped in the middle of an atomic or an accumulate,
     * before it throws {@link io.casement.WaitTimeoutException}. By default there is no limit. Nothing waits for the
     * dead.
     */
    void setTimeout(Duration timeout);

    /** Copies all of {@code source} into the window. */
    default void put(long offset, MemorySegment source) {
        put(offset, source, 0, source.byteSize());
    }

    /** Copies part of a segment into the window. */
    void put(long offset, MemorySegment source, long sourceOffset, long length);

    /** Copies part of a buffer into the window. */
    void put(long offset, DirectBuffer source, int sourceOffset, int length);

    /** Fills all of {@code into} from the window. */
    default void get(long offset, MemorySegment into) {
        get(offset, into, 0, into.byteSize());
    }

    /** Fills part of a segment from the window. */
    void get(long offset, MemorySegment into, long intoOffset, long length);

    /** Fills part of a buffer from the window. */
    void get(long offset, MutableDirectBuffer into, int intoOffset, int length);

    /** Completes every earlier operation on this window. A full fence. */
    void flush();

    /** Adds atomically, and gives the value from before. */
    long getAndAddLong(long offset, long delta);

    /** Stores {@code value} if the element equals {@code expected}, and either way gives the value from before. */
    long compareAndExchangeLong(long offset, long expected, long value);

    /** Combines each element of {@code source} into the window. Accumulates from one origin apply in order. */
    default void accumulate(long offset, MemorySegment source, ValueLayout type, Reduction reduction) {
        accumulate(offset, source, 0, source.byteSize(), type, reduction);
    }

    /** Accumulates part of a segment. */
    void accumulate(
            long offset, MemorySegment source, long sourceOffset, long length, ValueLayout type, Reduction reduction);

    /**
     * Waits for the window's lock, in the order of asking. It excludes only other lockers. A holder or a waiter that
     * dies gives up its place.
     *
     * @throws IllegalStateException if this window object holds the lock already
     */
    WindowLock lock(LockMode mode);

    /**
     * As {@link #lock(LockMode)}, with a limit.
     *
     * @throws io.casement.WaitTimeoutException naming whoever is in the way
     */
    WindowLock lock(LockMode mode, Duration timeout);

    /** Locks if nobody is in the way, and otherwise gives null. */
    @Nullable
    WindowLock tryLock(LockMode mode);

    /** Lets go of the window, from any thread. A lock still held counts as held by the dead. Twice does nothing. */
    @Override
    void close();
}
