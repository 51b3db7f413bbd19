package io.casement.match;

import static io.casement.Inbox.ANY_TAG;
import static io.casement.match.MatcherRig.CHARGE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.casement.Completion;
import io.casement.match.MatcherRig.Posted;
import io.casement.shm.memory.MappedBuffer;
import java.lang.foreign.Arena;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** What {@link MatchingOrderTest} leaves out: fairness, losses, closing, reserving and the null rank. */
class MatcherTest implements MatchContext.Members {
    private final MatcherRig rig = new MatcherRig();
    private final Matcher matcher = rig.matcher;
    private final MatchContext group = new MatchContext(2, this);
    private final FakeSource a = new FakeSource(group, 0);
    private final FakeSource b = new FakeSource(group, 1);
    private Source lostMember;
    private boolean watchesAll;

    @AfterEach
    void close() {
        rig.close();
    }

    @Test
    void aReceiveFromAnySourceServesTheSourcesInTurn() {
        for (long tag : new long[] {7, ANY_TAG}) {
            Stream.of(1, 2, 3).forEach(number -> rig.send(a, 7, number));
            Stream.of(11, 12).forEach(number -> rig.send(b, 7, number));

            assertThat(Stream.generate(() -> rig.post(group, null, tag).outcome())
                            .limit(5))
                    .containsExactly("#1", "#11", "#2", "#12", "#3");
        }
        assertThat(a.timesQueued).isEqualTo(6);
    }

    @Test
    void theFirstReceiveFromAnySourceFindsWhatWasQueuedBeforeIt() {
        rig.send(a, 1, 1);
        rig.send(b, 7, 11);
        rig.send(b, 7, 12);
        rig.send(a, 7, 2);
        rig.send(a, 8, 3);
        assertThat(rig.post(group, a, 8).outcome()).isEqualTo("#3");

        assertThat(LongStream.of(7, 7, 7, 1, 8)
                        .mapToObj(tag -> rig.post(group, null, tag).outcome()))
                .containsExactly("#11", "#2", "#12", "#1", "pending");
    }

    @Test
    void aReceiveHasItsMessagesEnvelope() {
        Posted plain = rig.post(group, null, 1);
        assertThat(plain.flags()).isEqualTo(Completion.RECEIVE);
        rig.send(b, 1, 42);

        assertThat(List.of((long) plain.rank(), plain.tag(), plain.length(), plain.data()))
                .containsExactly(1L, 1L, 8L, 42L);
        assertThat(plain.flags()).isEqualTo(Completion.RECEIVE | Completion.DATA);
    }

    @Test
    void onlyAReceiveThatMustWaitWatchesItsSources() {
        rig.send(a, 1, 1);
        rig.post(group, a, 1);
        assertThat(List.of(a.isWatched, watchesAll)).containsOnly(false);
        assertThat(rig.timesFirstPosted).isZero();

        rig.post(group, a, 1);
        assertThat(List.of(a.isWatched, b.isWatched, watchesAll)).containsExactly(true, false, false);
        assertThat(rig.timesFirstPosted).isOne();
        rig.post(group, null, 1);
        assertThat(watchesAll).isTrue();
        assertThat(rig.timesFirstPosted).isOne();
    }

    @Test
    void aLostSourcesMessagesComeBeforeItsLoss() {
        rig.send(a, 1, 1);
        Posted waiting = rig.post(group, a, 2);
        Posted other = rig.post(group, b, 2);
        Posted any = rig.post(group, null, 2);
        group.requireNoLoss(a);
        a.isGone = true;
        Stream.of(a, b, null).forEach(source -> matcher.failDoomedReceives(group, source));

        assertThat(outcomes(waiting, other, any, rig.post(group, a, 1), rig.post(group, a, 1)))
                .containsExactly("PEER_LOST", "pending", "pending", "#1", "PEER_LOST");
        assertThat(matcher.posted.anyWaitingFor(group, a)).isFalse();
        assertThat(matcher.posted.size()).isEqualTo(2);
        assertThatThrownBy(() -> group.requireNoLoss(a)).hasMessage("source 0 is lost");
    }

    @Test
    void aLostMemberFailsReceivesInPostingOrderAndIsNamed() {
        List<Long> failedTags = new ArrayList<>();
        for (long tag : new long[] {3, 1, ANY_TAG, 2}) {
            Posted receive = rig.post(group, null, tag);
            receive.setListener(() -> {
                assertThat(receive.error()).hasMessage("source 1 is lost");
                failedTags.add(receive.tag());
            });
        }
        lostMember = b;
        matcher.failDoomedReceives(group, null);

        assertThat(failedTags).containsExactly(3L, 1L, ANY_TAG, 2L);
        assertThat(rig.post(group, a, 1).rank()).isEqualTo(b.rank);
    }

    @Test
    void aClosedContextCancelsReceivesAndFreesMessages() {
        Posted before = rig.post(group, a, 9);
        rig.send(a, 1, 1);
        FakeTransfer large = rig.announce(a, 2, 2);
        group.requireOpen();
        group.closed = true;
        matcher.cancelReceives(group, a);
        matcher.discardMessages(a);
        rig.send(a, 1, 3);

        assertThat(outcomes(before, rig.post(group, a, 1))).containsOnly("CANCELLED");
        assertThat(large.isDiscarded).isTrue();
        assertThat(a.held).isZero();
        assertThatIllegalStateException().isThrownBy(group::requireOpen);
    }

    @Test
    void aProbeDropsWhatWasWithdrawn() {
        FakeTransfer first = rig.announce(a, 1, 1);
        FakeTransfer second = rig.announce(a, 1, 2);
        rig.announce(a, 1, 3);
        first.isWithdrawn = true;
        second.isWithdrawn = true;

        assertThat(matcher.find(group, a, 1).data()).isEqualTo(3);
        assertThat(a.held).isEqualTo(CHARGE);
    }

    @Test
    void aReservedMessageIsHiddenEvenAfterItsReceiveGivesUp() {
        FakeTransfer transfer = rig.announce(a, 1, 1);
        UnexpectedMessage message = transfer.message();
        assertThat(List.of(message.isReserved(), message.isVoid())).containsOnly(false);
        message.reserve();
        assertThat(matcher.find(group, null, ANY_TAG)).isNull();

        Posted receive = new Posted(matcher, Long.BYTES);
        assertThat(matcher.deliver(message, receive.begin(group, a, 1))).isTrue();
        matcher.abandon(receive);
        assertThat(matcher.find(group, null, ANY_TAG)).isNull();
        assertThat(transfer.receive).isNull();
        assertThat(message.isReserved()).isTrue();
        transfer.discard();
        assertThat(message.isVoid()).isTrue();
    }

    @Test
    void aQueuedMessageThatIsPutBackIsQueuedOnce() {
        matcher.putBack(rig.announce(a, 1, 1));

        assertThat(a.timesQueued).isOne();
    }

    @Test
    void aBufferThatIsUnusableFailsItsReceiveAndLeavesTheMessage() {
        Posted broken = rig.post(group, a, 1);
        try (Arena arena = Arena.ofConfined()) {
            broken.into.of(arena.allocate(Long.BYTES));
        }
        Posted next = rig.post(group, a, 1);
        rig.send(a, 1, 1);

        assertThat(outcomes(broken, next)).containsExactly("FAILED", "#1");
        assertThat(broken.error()).isInstanceOf(IllegalStateException.class);
    }

    @Test
    void aFreedMessageKeepsNothingAndIsUsedAgainWithItsBlock() {
        UnexpectedMessage message = rig.send(a, 1, 1);
        MappedBuffer block = message.copy;
        assertThat(message.isVoid()).isFalse();
        message.reserve();
        matcher.free(message);

        assertThat(matcher.newMessage(0)).isSameAs(message);
        assertThat(rig.blocks.take(Long.BYTES)).isSameAs(block);
        assertThat(List.of(message.isVoid(), message.isReserved())).containsExactly(true, false);
        assertThatIllegalStateException().as("its source").isThrownBy(message::source);
    }

    @Test
    void aClearedReceiveLetsGoOfItsBuffer() {
        Posted receive = new Posted(matcher, Long.BYTES);
        receive.into.of(Arena.ofAuto().allocate(Long.BYTES));
        receive.clear();

        assertThat(receive.into.nativeAddress()).isZero();
    }

    @Test
    void theNullRankAlwaysHasOneEmptyMessage() {
        a.isNullRank = true;
        assertThat(matcher.find(group, a, 5).tag()).isEqualTo(5);
        Posted receive = rig.post(group, a, 6);
        assertThat(receive.status()).isEqualTo(Completion.Status.OK);
        assertThat(List.of(receive.tag(), receive.length())).containsExactly(ANY_TAG, 0L);

        assertThat(a.unexpected.isEmpty()).isTrue();
        assertThat(matcher.find(group, a, ANY_TAG).tag()).isZero();
        assertThat(a.unexpected.isEmpty()).isFalse();
    }

    @Override
    public Source lossAffecting(Source source) {
        return lostMember;
    }

    @Override
    public void watchAll() {
        watchesAll = true;
    }

    private static List<String> outcomes(Posted... receives) {
        return Stream.of(receives).map(Posted::outcome).toList();
    }
}
