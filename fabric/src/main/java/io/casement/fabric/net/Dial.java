package io.casement.fabric.net;

import static java.util.Objects.requireNonNull;

import io.casement.shm.wait.Deadline;
import io.casement.util.SocketText;
import java.net.InetSocketAddress;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Queue;
import org.jspecify.annotations.Nullable;

/** One attempt to reach an endpoint, at each of its addresses in turn. Any thread may read its outcome. */
final class Dial {
    enum Result {
        /** There is a link, or the two share memory. */
        REACHED,
        /** Nobody of that life listens there. */
        ABSENT,
        /** It may work later. */
        UNLUCKY,
        /** It never will. */
        REFUSED
    }

    /** {@code detail} is the peer's name if it was reached, and otherwise why not. */
    record Outcome(Result result, String detail, long time) {}

    final Secret secret;

    /** Of the one endpoint that will do, or 0 if any will. */
    final long incarnation;

    private final Queue<InetSocketAddress> untried;
    private @Nullable InetSocketAddress current;
    private @Nullable Outcome best;
    private boolean hasAnswered;
    private volatile @Nullable Outcome outcome;

    Dial(List<InetSocketAddress> addresses, Secret secret, long incarnation) {
        untried = new ArrayDeque<>(addresses);
        this.secret = secret;
        this.incarnation = incarnation;
    }

    /** Null until it has ended. */
    @Nullable
    Outcome outcome() {
        return outcome;
    }

    /** The next address to try, or null if this has now ended. */
    @Nullable
    InetSocketAddress next() {
        current = best != null && best.result == Result.REACHED ? null : untried.poll();
        if (current == null) {
            outcome = best;
        }
        return current;
    }

    /** Says how the current address went. The first is the likeliest, so only the peer's own answer counts for more. */
    void report(Result result, String detail) {
        InetSocketAddress address = requireNonNull(current);
        if (best == null || hasAnswered) {
            String where = "At " + SocketText.of(address) + ", ";
            best = new Outcome(result, result == Result.REACHED ? detail : where + detail, Deadline.now());
        }
    }

    /** For a peer that has answered, so that its other addresses need not be tried. */
    void settleOnCurrent() {
        untried.clear();
        hasAnswered = true;
    }
}
