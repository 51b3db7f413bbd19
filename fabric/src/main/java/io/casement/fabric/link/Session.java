package io.casement.fabric.link;

import io.casement.fabric.pipe.Pipe;
import io.casement.shm.ring.HeaderRingWriter;
import java.io.IOException;
import java.net.ProtocolException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import org.agrona.CloseHelper;
import org.jspecify.annotations.Nullable;

/**
 * The state of a link that threads share: its pipe, its encoder and decoder, and how it ended. Any thread may write
 * frames. Reading takes a try-lock, which the endpoint's thread holds while it polls the link, and the service thread
 * at other times.
 */
final class Session {
    private static final int MAX_READS_PER_CALL = 4;
    private static final int LARGE_READ_BYTES = 32 * 1024;
    private static final int YIELDS_BEFORE_PARKING = 200;
    private static final long PARK_STEP_NANOS = TimeUnit.MICROSECONDS.toNanos(10);
    private static final long MAX_PARK_NANOS = TimeUnit.MILLISECONDS.toNanos(1);

    /**
     * How a link ended.
     *
     * @param reason completes a sentence whose subject is the peer
     * @param broken whether the end was a fault, as opposed to an orderly close
     * @param lingers whether the pipe must stay open, because the peer may still be reading earlier frames
     */
    record EndState(String reason, boolean broken, boolean lingers) {}

    final FrameEncoder encoder;
    final Credit credit;
    final Transfers transfers = new Transfers(this);
    final FabricSideband sideband;

    private final FabricLink link;
    private final FabricContext context;
    private final long bell;
    private final FrameDecoder decoder;
    private final AtomicBoolean readLock = new AtomicBoolean();
    private final AtomicReference<@Nullable EndState> endState = new AtomicReference<>();

    /** Counts the polls of the endpoint's thread, which tells the service thread whether polling continues. */
    private final AtomicInteger polls = new AtomicInteger();

    private volatile @Nullable Pipe pipe;
    private volatile boolean used;
    private volatile boolean readClosed;
    private volatile long received;

    Session(
            FabricLink link,
            FabricContext context,
            Identity peer,
            long bell,
            FrameEncoder encoder,
            HeaderRingWriter messages,
            ControlQueue controls) {
        this.link = link;
        this.context = context;
        this.bell = bell;
        this.encoder = encoder;
        credit = new Credit(peer);
        sideband = new FabricSideband(link, this, context);
        decoder = new FrameDecoder(this, peer, messages, controls);
    }

    @Nullable
    Pipe pipe() {
        return pipe;
    }

    void connect(Pipe connected) {
        used = true;
        encoder.connect(connected);
        pipe = connected;
    }

    boolean isUsed() {
        return used;
    }

    /** Marks the link as used, which makes the service thread connect it if it has no pipe yet. */
    void use() {
        if (!used) {
            used = true;
            context.waker().wake();
        }
    }

    void ringDoorbell() {
        context.doorbell().ring(bell);
    }

    long received() {
        return received;
    }

    int polls() {
        return polls.getOpaque();
    }

    /** Queues a frame with no payload, to be sent with the next flush. */
    void queue(int kind, int type, long word) {
        failUnlessAdded(encoder.add(kind, type, word, null, 0));
    }

    void send(int kind, int type, long word) {
        queue(kind, type, word);
        push();
    }

    void failUnlessAdded(boolean added) {
        if (!added) {
            fail("it does not read the answers that it asks for");
        }
    }

    /** Flushes, and leaves whatever could not be written to the service thread. */
    void push() {
        use();
        flush();
        if (encoder.unwritten() > 0 || pipe == null || pipe.needsPolling()) {
            context.waker().wakeSoon();
        }
    }

    void flush() {
        boolean wasFull = !encoder.hasSidebandRoom();
        encoder.flush();
        if (wasFull && encoder.hasSidebandRoom()) {
            ringDoorbell();
        }
    }

    /** Writes and reads what the pipe allows. Only the endpoint's thread may call this. */
    void poll() {
        polls.setOpaque(polls.getPlain() + 1);
        if (encoder.isBlocked()) {
            flush();
        }
        read(true);
    }

    /**
     * Reads until a condition holds or the link ends, which the peer timeout bounds. The interrupt flag is cleared for
     * the wait and then restored, because a thread cannot park while it is set.
     */
    @SuppressWarnings("ThreadPriorityCheck")
    void readUntil(BooleanSupplier condition) {
        boolean interrupted = false;
        try {
            for (long turns = 0; !condition.getAsBoolean() && !isEnded(); turns++) {
                read(false);
                if (turns < YIELDS_BEFORE_PARKING) {
                    Thread.yield();
                } else {
                    interrupted |= Thread.interrupted();
                    LockSupport.parkNanos(
                            Math.min((turns - YIELDS_BEFORE_PARKING + 1) * PARK_STEP_NANOS, MAX_PARK_NANOS));
                }
            }
        } finally {
            if (interrupted) {
                Thread.currentThread().interrupt();
            }
        }
    }

    /** Reads and handles the available frames, unless another thread is reading. */
    void read(boolean onEndpointThread) {
        Pipe source = pipe;
        if (source == null || readClosed || !readLock.compareAndSet(false, true)) {
            return;
        }
        try {
            for (int turns = 0; turns < MAX_READS_PER_CALL && !readClosed; turns++) {
                if (readOnce(source, onEndpointThread) < LARGE_READ_BYTES) {
                    break;
                }
            }
            if (isEnded()) {
                sideband.onEnd();
            } else {
                sideband.resume();
            }
        } catch (ProtocolException | RuntimeException e) {
            fail(e instanceof ProtocolException ? String.valueOf(e.getMessage()) : "serving it threw " + e);
        } catch (IOException reset) {
            abort("has died", true);
        } catch (Error e) {
            // A frame may be half applied, and must not be parsed again. The store comes first, as it cannot throw.
            readClosed = true;
            fail("serving it threw " + e);
            throw e;
        } finally {
            readLock.setRelease(false);
        }
    }

    @Nullable
    EndState endState() {
        return endState.get();
    }

    boolean isEnded() {
        return endState.get() != null;
    }

    /** Returns whether the link has ended with nothing more to read or to wait for. */
    boolean isReadClosed() {
        return readClosed;
    }

    /** Closes the link in order. Queued frames are still sent, and the peer confirms them by disconnecting. */
    void close() {
        if (isEnded()) {
            return;
        }
        boolean lingers = pipe != null || (used && encoder.unwritten() > 0);
        queue(Wire.CLOSE, 0, 0);
        end(new EndState("has been closed by this endpoint", false, lingers));
        flush();
    }

    void onClosedByPeer() {
        abort("has closed", false);
    }

    /** Aborts the link because of a fault. */
    void fail(String reason) {
        abort("was cut off: " + reason, true);
    }

    /** Ends the link without waiting for the peer. If the link has already ended, the earlier reason stands. */
    void abort(String reason, boolean broken) {
        end(new EndState(reason, broken, false));
        readClosed = true;
        context.waker().wake();
    }

    /** Frees the pipe and the buffers of an ended link, on the service thread. No frame takes effect afterwards. */
    void releaseResources() {
        readClosed = true;
        withReadLock(() -> {
            encoder.close();
            CloseHelper.closeAll(pipe, sideband::onEnd, decoder::close);
        });
    }

    @SuppressWarnings("ThreadPriorityCheck")
    void withReadLock(Runnable action) {
        while (!readLock.compareAndSet(false, true)) {
            Thread.yield();
        }
        try {
            action.run();
        } finally {
            readLock.set(false);
        }
    }

    private int readOnce(Pipe source, boolean onEndpointThread) throws IOException {
        int count = decoder.read(source, onEndpointThread);
        if (count > 0) {
            received = received() + count;
        } else if (count < 0) {
            abort("has died", true);
        }
        return count;
    }

    private void end(EndState state) {
        if (isEnded()) {
            return;
        }
        // The ring first, so that a thread that has seen the end cannot then send on the fast path.
        link.closeOutboundRing();
        if (endState.compareAndSet(null, state)) {
            ringDoorbell();
            context.waker().wake();
        }
    }
}
