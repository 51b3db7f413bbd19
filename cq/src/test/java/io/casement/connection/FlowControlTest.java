package io.casement.connection;

import static io.casement.connection.Frames.HEADER_CHARGE;
import static io.casement.connection.ReceiveWindow.NO_CREDIT_DUE;
import static org.assertj.core.api.Assertions.assertThat;

import io.casement.shm.ring.RecordLayout;
import java.util.ArrayDeque;
import java.util.Random;
import org.junit.jupiter.api.RepeatedTest;
import org.junit.jupiter.api.RepetitionInfo;
import org.junit.jupiter.api.Test;

/** The two windows of one traffic class, alone and with delays between them. */
class FlowControlTest {
    private static final int LIMIT = 8192;

    /** In place of an inline length: an RTS or a hand-over frame. */
    private static final int HEADER_ONLY = -1;

    private final SendWindow sender = new SendWindow(LIMIT);
    private final ReceiveWindow receiver = new ReceiveWindow(LIMIT);

    private final ArrayDeque<Integer> inRing = new ArrayDeque<>();
    private final ArrayDeque<Integer> queuedCharges = new ArrayDeque<>();
    private final ArrayDeque<Long> creditsOnTheirWay = new ArrayDeque<>();

    @Test
    void aSenderMaySpendExactlyTheLimit() {
        sender.inline.add(1000);
        sender.countHeader();
        int left = LIMIT - 1000 - 2 * 256;

        assertThat(sender.credit()).isEqualTo(left);
        assertThat(sender.hasCredit(left - 256)).isTrue();
        assertThat(sender.hasCredit(left - 255)).isFalse();
    }

    @Test
    void aSenderRefusesCreditForWhatItNeverSent() {
        sender.countHeader();
        assertThat(sender.onCredit(0)).isTrue();
        assertThat(sender.onCredit(256)).isTrue();

        assertThat(sender.onCredit(257)).isFalse();
        assertThat(sender.onCredit(-1)).isFalse();
        assertThat(sender.credit()).isEqualTo(LIMIT);
    }

    @Test
    void aReceiverHoldsExactlyTheLimit() {
        assertThat(receiver.tryHold(LIMIT - 1)).isTrue();
        assertThat(receiver.tryHold(2)).isFalse();
        assertThat(receiver.tryHold(1)).isTrue();
        receiver.release(10);

        assertThat(receiver.held()).isEqualTo(LIMIT - 10);
    }

    @Test
    void creditIsDueOnceForEachEighthThatIsNoLongerHeld() {
        for (int eighths = 1; eighths <= 3; eighths++) {
            assertThat(receiver.shareOutSlack()).isEqualTo(LIMIT / 8 * 15 / 16 / 5);
            receiver.inline.add(LIMIT / 8 - 2 * 256);
            receiver.countHeader();
            receiver.tryHold(1);
            assertThat(receiver.takeCredit()).isEqualTo(NO_CREDIT_DUE);
            assertThat(receiver.shareOutSlack()).isZero();

            assertThat(receiver.release(1)).isTrue();
            assertThat(receiver.takeCredit()).isEqualTo(eighths * LIMIT / 8);
            assertThat(receiver.takeCredit()).isEqualTo(NO_CREDIT_DUE);
        }
    }

    @Test
    void noCreditIsDueUntilTheRingOrTheReleasesHaveUsedTheirShare() {
        receiver.inline.add(LIMIT / 2 - HEADER_CHARGE);
        receiver.tryHold(LIMIT / 2);
        long ringShare = receiver.shareOutSlack();
        receiver.inline.add((int) ringShare * Frames.MAX_CHARGE_PER_BYTE - HEADER_CHARGE);

        for (int released = 1; released < LIMIT / 8 / 16; released++) {
            assertThat(receiver.release(1)).isFalse();
            assertThat(receiver.takeCredit()).isEqualTo(NO_CREDIT_DUE);
        }
        assertThat(receiver.release(1)).isTrue();
    }

    /** The receiver's checkpoints are placed by this bound, so credit would be late without it. */
    @Test
    void noFrameIsChargedMoreThanTheBoundForItsBytesInTheRing() {
        for (int length = 0; length < LIMIT; length++) {
            assertThat(HEADER_CHARGE + length)
                    .isLessThanOrEqualTo(Frames.MAX_CHARGE_PER_BYTE * RecordLayout.recordLength(length));
        }
    }

    @RepeatedTest(10)
    void aSenderNeverOverfillsItsReceiverAndGetsItsCreditBack(RepetitionInfo repetition) {
        Random random = new Random(repetition.getCurrentRepetition() + Long.getLong("tests.seed", 0));
        for (int burst = 0; burst < 500; burst++) {
            int action = random.nextInt(4);
            for (int count = random.nextInt(20); count > 0; count--) {
                switch (action) {
                    case 0 -> trySend(random.nextInt(4) == 0 ? HEADER_ONLY : random.nextInt(LIMIT / 4 + 1));
                    case 1 -> read(random.nextBoolean());
                    case 2 -> receiveQueued();
                    default -> deliverCredit();
                }
            }
        }
        while (!inRing.isEmpty() || !queuedCharges.isEmpty() || !creditsOnTheirWay.isEmpty()) {
            read(false);
            receiveQueued();
            deliverCredit();
        }

        assertThat(sender.charged()).isGreaterThan(10 * LIMIT);
        assertThat(receiver.held()).isZero();
        assertThat(sender.credit()).isBetween(LIMIT - LIMIT / 8 + 1L, (long) LIMIT);
    }

    private void trySend(int length) {
        if (!sender.hasCredit(Math.max(length, 0))) {
            return;
        }
        if (length == HEADER_ONLY) {
            sender.countHeader();
        } else {
            sender.inline.add(length);
        }
        inRing.add(length);
        int unreceived = inRing.stream().mapToInt(FlowControlTest::chargeOf).sum()
                + queuedCharges.stream().mapToInt(charge -> charge).sum();
        assertThat(unreceived).isLessThanOrEqualTo(LIMIT);
    }

    private void read(boolean isUnexpected) {
        Integer length = inRing.poll();
        if (length == null) {
            return;
        }
        if (length == HEADER_ONLY) {
            receiver.countHeader();
        } else {
            receiver.inline.add(length);
        }
        if (isUnexpected) {
            assertThat(receiver.tryHold(chargeOf(length))).isTrue();
            queuedCharges.add(chargeOf(length));
        }
        returnCreditIfDue();
    }

    private void receiveQueued() {
        if (!queuedCharges.isEmpty()) {
            receiver.release(queuedCharges.remove());
            returnCreditIfDue();
        }
    }

    private void returnCreditIfDue() {
        long total = receiver.takeCredit();
        if (total != NO_CREDIT_DUE) {
            creditsOnTheirWay.add(total);
        }
    }

    private void deliverCredit() {
        if (!creditsOnTheirWay.isEmpty()) {
            assertThat(sender.onCredit(creditsOnTheirWay.remove())).isTrue();
        }
    }

    private static int chargeOf(int length) {
        return HEADER_CHARGE + Math.max(length, 0);
    }
}
