package io.casement.fabric.link;

import io.casement.shm.ring.CompletionRing;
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
 * The part of a link that threads share: its pipe, and how it ends. It is read under a try-lock, by the endpoint's
 * thread while that polls it and otherwise by the service thread.
 */
final class Circuit {
    private static final int READS_PER_TURN = 4;
    private static final int LARGE_READ_BYTES = 32 * 1024;
    private static final int SPINS_BEFORE_NAPPING = 200;
    private static final long NAP_NANOS = TimeUnit.MICROSECONDS.toNanos(50);

    /** {@code lingers} if the peer may still be reading what was sent before. */
    record Ending(String reason, boolean broken, boolean lingers) {}

    final Output output;
    final Credit credit;
    final Transfers transfers = new Transfers(this);
    final FabricSideband sideband;

    private final FabricLink link;
    private final Home home;

    private final long bell;
    private final Intake intake;
    private final AtomicBoolean reading = new AtomicBoolean();
    private final AtomicReference<@Nullable Ending> ending = new AtomicReference<>();

    /** How the service thread knows that the endpoint's is still polling. */
    private final AtomicInteger polls = new AtomicInteger();

    private volatile @Nullable Pipe pipe;
    private volatile boolean wanted;
    private volatile boolean exhausted;
    private volatile long received;

    Circuit(FabricLink link, Home home, Identity peer, long bell, HeaderRingWriter messages, CompletionRing controls) {
        this.link = link;
        this.home = home;

        this.bell = bell;
        output = new Output(home.self().credit());
        credit = new Credit(home.self(), peer);
        sideband = new FabricSideband(link, this, home);
        intake = new Intake(this, peer, messages, controls);
    }

    @Nullable
    Pipe pipe() {
        return pipe;
    }

    void connect(Pipe connected) {
        wanted = true;
        output.connect(connected);
        pipe = connected;
    }

    boolean isWanted() {
        return wanted;
    }

    void use() {
        if (!wanted) {
            wanted = true;
            home.alarm().wake();
        }
    }

    void ring() {
        home.doorbell().ring(bell);
    }

    long received() {
        return received;
    }

    int polls() {
        return polls.getOpaque();
    }

    /** Adds a frame with no payload, to leave with the next that is sent. */
    void queue(int kind, int type, long word) {
        requireAdded(output.add(kind, type, word, null, 0));
    }

    void send(int kind, int type, long word) {
        queue(kind, type, word);
        push();
    }

    void requireAdded(boolean added) {
        if (!added) {
            fail("it does not read the answers that it asks for");
        }
    }

    void push() {
        use();
        flush();
        if (output.unwritten() > 0 || pipe == null || pipe.needsPolling()) {
            home.alarm().nudge();
        }
    }

    void flush() {
        boolean wasFull = !output.hasSidebandRoom();
        output.flush();
        if (wasFull && output.hasSidebandRoom()) {
            ring();
        }
    }

    /** On the endpoint's thread. */
    void poll() {
        polls.setOpaque(polls.getPlain() + 1);
        if (output.isBlocked()) {
            flush();
        }
        read(true);
    }

    /** For the one wait that cannot be given up. The link's timeout bounds it. */
    @SuppressWarnings("ThreadPriorityCheck")
    void readUntil(BooleanSupplier condition) {
        for (int turns = 0; !condition.getAsBoolean() && !isEnded(); turns++) {
            read(false);
            if (turns < SPINS_BEFORE_NAPPING) {
                Thread.yield();
            } else {
                LockSupport.parkNanos(NAP_NANOS);
            }
        }
    }

    /** Does nothing if another thread is reading. */
    void read(boolean isEndpointsThread) {
        Pipe source = pipe;
        if (source == null || exhausted || !reading.compareAndSet(false, true)) {
            return;
        }
        try {
            for (int turns = 0; turns < READS_PER_TURN && !exhausted; turns++) {
                if (readOnce(source, isEndpointsThread) < LARGE_READ_BYTES) {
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
            cutOff("has died", true);
        } finally {
            reading.setRelease(false);
        }
    }

    @Nullable
    Ending ending() {
        return ending.get();
    }

    boolean isEnded() {
        return ending.get() != null;
    }

    /** Whether the link has ended, and there is nothing more to read or to wait for. */
    boolean isExhausted() {
        return exhausted;
    }

    /** By choice. What has been sent still goes, and the peer shows that it has it all by hanging up. */
    void close() {
        if (isEnded()) {
            return;
        }
        boolean lingers = pipe != null || (wanted && output.unwritten() > 0);
        queue(Wire.CLOSE, 0, 0);
        end(new Ending("has been closed by this endpoint", false, lingers));
        flush();
    }

    void onClosedByPeer() {
        cutOff("has closed", false);
    }

    void fail(String reason) {

        cutOff("was cut off: " + reason, true);
    }

    void cutOff(String reason, boolean broken) {
        end(new Ending(reason, broken, false));
        exhausted = true;
        home.alarm().wake();
    }

    /** On the service thread, once the link has ended. Nothing from the peer takes effect afterwards. */
    void dismantle() {
        exhausted = true;
        whileNobodyReads(() -> {
            output.close();
            CloseHelper.closeAll(pipe, sideband::onEnd, intake::close);
        });
    }

    @SuppressWarnings("ThreadPriorityCheck")
    void whileNobodyReads(Runnable action) {
        while (!reading.compareAndSet(false, true)) {
            Thread.yield();
        }
        try {
            action.run();
        } finally {
            reading.set(false);
        }
    }

    private int readOnce(Pipe source, boolean isEndpointsThread) throws IOException {
        int count = intake.read(source, isEndpointsThread);
        if (count > 0) {
            received = received() + count;
        } else if (count < 0) {
            cutOff("has died", true);
        }
        return count;
    }

    private void end(Ending how) {
        if (ending.compareAndSet(null, how)) {
            link.refuseFrames();
            ring();
            home.alarm().wake();
        }
    }
}
