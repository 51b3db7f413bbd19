package io.casement.fabric.net;

import io.casement.fabric.link.Keeper;
import io.casement.shm.wait.Deadline;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Gets a pipe for a link that was made from a card, once it is used. For the service thread. */
final class FirstUse {
    private static final long RETRY_NANOS = TimeUnit.MILLISECONDS.toNanos(20);

    private final Switchboard board;
    private final Keeper keeper;
    private final Card card;
    private final Secret secret;
    private final long timeoutNanos;
    private @Nullable Dial dial;
    private long deadline = Deadline.NEVER;

    FirstUse(Switchboard board, Keeper keeper, Card card, Secret secret, long timeoutNanos) {
        this.board = board;
        this.keeper = keeper;
        this.card = card;
        this.secret = secret;
        this.timeoutNanos = timeoutNanos;
    }

    boolean isOver() {
        return keeper.isConnected() || keeper.isDismantled();
    }

    /** Gives how soon it must be called again. */
    long serve(long now) {
        if (!keeper.wantsPipe()) {
            return Deadline.NEVER;
        }
        deadline = Math.min(deadline, now + timeoutNanos);
        Dial.Outcome outcome = dial == null ? null : dial.outcome();
        if (outcome != null && outcome.result() == Dial.Result.ABSENT) {
            // Not a fault for all that this side can tell, so it must not break a group that has done with that member.
            keeper.giveUp("has closed or died. " + outcome.detail(), false);
        } else if (outcome != null && (outcome.result() == Dial.Result.REFUSED || now >= deadline)) {
            keeper.giveUp("cannot be reached. " + outcome.detail(), true);
        } else if (dial == null || (outcome != null && now - outcome.time() >= RETRY_NANOS)) {
            dial = card.dial(secret);
            board.dial(dial);
        }
        return RETRY_NANOS;
    }
}
