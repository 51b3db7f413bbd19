package io.casement.window.remote;

import io.casement.WaitTimeoutException;
import io.casement.monitor.EndpointMetric;
import io.casement.shm.wait.Deadline;
import io.casement.window.LockMode;
import io.casement.window.WindowLock;
import io.casement.window.base.AbstractLock;
import org.jspecify.annotations.Nullable;

/** The lock of a window on another host. The origin's stand-in there draws a ticket like any other. */
public final class RemoteLock extends AbstractLock {
    private final Attachment attachment;

    /** The answer to a lazy request, until it has been read. */
    private @Nullable Answer promise;

    private boolean holderDied;
    private String obstacle = "";

    RemoteLock(Attachment attachment) {
        super(attachment.rules, attachment.engine.guard());
        this.attachment = attachment;
    }

    @Override
    public boolean tryAcquire(LockMode mode, long timeoutNanos) {
        Answer answer = request(mode, timeoutNanos);
        boolean answered = false;
        attachment.engine.counts().add(EndpointMetric.LOCK_WAITS, 1);
        attachment.engine.counts().startTiming(EndpointMetric.LOCK_WAIT_NANOS);
        try {
            attachment.await(answer, timeoutNanos);
            answered = true;
            if (answer.status == Header.REFUSED) {
                obstacle = answer.text;
                return false;
            }
            holderDied = attachment.require(answer) != 0;
            setHeld(true);
            attachment.passive = Header.PASSIVE;
            return true;
        } catch (WaitTimeoutException silence) {
            obstacle = "its owner did not answer";
            return false;
        } finally {
            attachment.engine.counts().stopTiming();
            attachment.answers.letGo(answer);
            if (!answered && !rules.isClosed()) {
                attachment.begin(Header.CANCEL, 0, 0, 0, 0);
                attachment.sendAtOnce(null, 0);
                attachment.push();
            }
        }
    }

    @Override
    public String obstacle() {
        return obstacle;
    }

    @Override
    protected boolean wasAbandoned() {
        Answer answer = promise;
        if (answer != null) {
            holderDied = attachment.require(attachment.await(answer, Deadline.NEVER)) != 0;
            forgetPromise();
        }
        return holderDied;
    }

    @Override
    protected void unlock() {
        // With nothing left to complete, a lazy lock does not spend a second trip on its unlock.
        boolean isLazyAndDone = promise != null && attachment.answers.isEmpty() && !attachment.hasUnanswered();
        Answer answer = attachment.answers.begin();
        try {
            attachment.beginCounted(Header.UNLOCK);
            attachment.sendAtOnce(answer, 0);
            if (isLazyAndDone) {
                attachment.push();
            } else {
                attachment.require(attachment.await(answer, rules.timeoutNanos()));
            }
        } finally {
            setHeld(false);
            attachment.passive = 0;
            attachment.answers.letGo(answer);
            forgetPromise();
        }
    }

    @Override
    protected WindowLock acquireLazily(LockMode mode) {
        promise = request(mode, Deadline.NEVER);
        setHeld(true);
        attachment.passive = Header.PASSIVE;
        return this;
    }

    private Answer request(LockMode mode, long timeoutNanos) {
        requireLockable(mode);
        attachment.begin(Header.LOCK, 0, 0, 0, timeoutNanos).putByte(Header.MODE, (byte)
                (mode == LockMode.EXCLUSIVE ? 1 : 0));
        Answer answer = attachment.answers.begin();
        attachment.send(answer, 0);
        return answer;
    }

    private void forgetPromise() {
        if (promise != null) {
            attachment.answers.letGo(promise);
            promise = null;
        }
    }
}
