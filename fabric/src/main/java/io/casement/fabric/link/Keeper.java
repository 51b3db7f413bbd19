package io.casement.fabric.link;

import static java.util.Objects.requireNonNull;

import io.casement.monitor.Incident;
import io.casement.monitor.Incidents;
import io.casement.shm.wait.Deadline;
import io.casement.transport.Link;
import java.util.concurrent.TimeUnit;

/**
 * The service thread's care of one link. It reads the link whenever the endpoint's thread is not polling it, keeps the
 * heartbeat, and takes it down once it has ended.
 */
public final class Keeper {
    /** How soon the service thread looks again at a link that is being polled, to see if it still is. */
    public static final long TICK_NANOS = TimeUnit.MILLISECONDS.toNanos(1);

    /** Each look takes a CPU from someone, so a link that has been polled for long is looked at less often. */
    public static final long MAX_TICK_NANOS = TimeUnit.MILLISECONDS.toNanos(8);

    private static final int BEATS_PER_TIMEOUT = 4;

    /** After serving a window, the next request is likely to come sooner than a sleeping thread would wake. */
    private static final long SPIN_NANOS = TimeUnit.MICROSECONDS.toNanos(100);

    private final FabricLink link;
    private final Circuit circuit;
    private final Identity peer;
    private final Incidents incidents;
    private final long timeoutNanos;
    private final long beatNanos;

    private boolean selected;
    private boolean watching;
    private boolean dismantled;
    private int pollsSeen;
    private long attendedSince;
    private long attendedUntil;
    private long receivedSeen;
    private long writtenSeen;
    private long fragmentsSeen;
    private long lastHeard;
    private long lastActive;
    private long lastServed;
    private long spinUntil;
    private long nextBeat;
    private long lastWritten;
    private long endedAt = Deadline.NEVER;

    public Keeper(Home home, Identity peer, long bell) {
        this.peer = peer;
        incidents = home.incidents();
        link = new FabricLink(home, peer, bell);
        circuit = link.circuit;
        timeoutNanos = home.self().timeoutNanos();
        beatNanos = Math.min(timeoutNanos, peer.timeoutNanos()) / BEATS_PER_TIMEOUT;
    }

    public Link link() {
        return link;
    }

    public Identity peer() {
        return peer;
    }

    public boolean isConnected() {
        return circuit.pipe() != null;
    }

    /** Whether the link has been used, and is waiting for a pipe. */
    public boolean wantsPipe() {
        return circuit.isWanted() && !isConnected() && !dismantled;
    }

    public boolean isDismantled() {
        return dismantled;
    }

    public void connect(Pipe pipe) {
        circuit.connect(pipe);
        lastHeard = Deadline.now();
        lastServed = lastHeard;
        nextBeat = lastHeard + beatNanos;
    }

    /** Ends the link, and waits for nothing more from its peer. */
    public void giveUp(String reason, boolean broken) {
        warnIfLingering();
        circuit.cutOff(reason, broken);
    }

    /** Because the endpoint is closing. */
    public void close() {
        circuit.close();
    }

    public void onSelected() {
        selected = true;
        requireNonNull(circuit.pipe()).onSelected();
    }

    /** Does what is due. Gives how soon it must be called again, unless the socket is selected first. */
    public long serve(long now) {
        Pipe pipe = circuit.pipe();
        long wait = pipe == null || circuit.isExhausted() ? Deadline.NEVER : servePipe(pipe, now);
        Circuit.Ending ending = circuit.ending();
        if (ending == null) {
            return wait;
        }
        endedAt = Math.min(endedAt, now);
        long lingerUntil = Math.max(endedAt, lastWritten) + timeoutNanos;
        if (!ending.lingers() || circuit.isExhausted() || now >= lingerUntil) {
            warnIfLingering();
            dismantled = true;
            circuit.dismantle();
        }
        return Math.min(wait, Math.max(lingerUntil - now, 0));
    }

    private long servePipe(Pipe pipe, long now) {
        boolean attended = isAttended(now);
        if (!attended && (selected || mustPoll() || circuit.isEnded())) {
            circuit.read(false);
        }
        if (now >= nextBeat) {
            nextBeat = now + beatNanos;
            circuit.queue(Wire.POSITION, 0, circuit.credit.position());
        }
        if (circuit.output.unwritten() > 0) {
            circuit.flush();
        }
        noteActivity(now);
        watching = pipe.watch(!attended, !attended && circuit.output.isBlocked(), now - lastActive) && !attended;
        long untilTimeout = checkSilence(now);
        if (attended) {
            return Math.clamp(now - attendedSince, TICK_NANOS, MAX_TICK_NANOS);
        }
        attendedSince = Deadline.NEVER;
        if (mustPoll() || now < spinUntil) {
            return now - lastActive < SPIN_NANOS ? 0 : Math.min((now - lastActive) / 4, TICK_NANOS);
        }
        return Math.min(nextBeat - now, untilTimeout);
    }

    private boolean mustPoll() {
        return !watching || circuit.sideband.isStalled();
    }

    private boolean isAttended(long now) {
        int polls = circuit.polls();
        if (polls != pollsSeen) {
            pollsSeen = polls;
            attendedSince = Math.min(attendedSince, now);
            attendedUntil = now + TICK_NANOS;
        }
        return link.isPolled() && now < attendedUntil && !circuit.isEnded();
    }

    private void noteActivity(long now) {
        long received = circuit.received();
        long written = circuit.output.written();
        long fragments = circuit.sideband.fragmentsRead();
        lastHeard = received == receivedSeen ? lastHeard : now;
        lastWritten = written == writtenSeen ? lastWritten : now;
        lastActive = selected || received != receivedSeen || written != writtenSeen ? now : lastActive;
        spinUntil = fragments == fragmentsSeen ? spinUntil : now + SPIN_NANOS;
        receivedSeen = received;
        writtenSeen = written;
        fragmentsSeen = fragments;
        selected = false;
    }

    private long checkSilence(long now) {
        // If this process was the one that stood still, the peer has had no chance to be heard.
        lastHeard = now - lastServed > 2 * beatNanos ? Math.max(lastHeard, now - timeoutNanos + beatNanos) : lastHeard;
        lastServed = now;
        if (now - lastHeard >= timeoutNanos) {
            giveUp(
                    "has been silent for " + TimeUnit.NANOSECONDS.toMillis(timeoutNanos)
                            + " ms, which is the casement.peer.timeout",
                    true);
        }
        return Math.max(lastHeard + timeoutNanos - now, 0);
    }

    private void warnIfLingering() {
        Circuit.Ending ending = circuit.ending();
        if (ending != null && ending.lingers() && !circuit.isExhausted()) {
            incidents.report(
                    Incident.ERROR,
                    "Closed the link to " + peer.name()
                            + " without hearing that it has everything that was sent to it");
        }
    }
}
