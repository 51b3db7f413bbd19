package io.casement.tests.support;

import static org.assertj.core.api.Assertions.assertThat;

import io.casement.Claim;
import io.casement.Gap;
import io.casement.Publisher;
import io.casement.TopicHandler;
import io.casement.TopicMessage;
import java.util.List;

/**
 * A topic's handler that requires each message to be whole, and the next in sequence or just past a gap that it was
 * told of.
 */
public final class Checker implements TopicHandler {
    public static final int MAX_WORDS = 16;

    public long next;
    public long missed;
    public boolean isPublisherLost;

    public Checker(long first) {
        next = first;
    }

    /** Publishes a message whose length and every word depend on its sequence number. */
    public static void publishNext(Publisher publisher) {
        long sequence = publisher.sequence();
        Claim claim = publisher.claim(1, 8L * MAX_WORDS);
        for (int word = 0; word < MAX_WORDS; word++) {
            claim.buffer().putLong(8 * word, wordOf(sequence, word));
        }
        claim.commit(lengthOf(sequence));
    }

    @Override
    public void onMessage(TopicMessage message) {
        boolean isRight = message.sequence() == next && message.length() == lengthOf(next);
        for (int word = 0; isRight && 8 * word < message.length(); word++) {
            isRight = message.buffer().getLong(8 * word) == wordOf(next, word);
        }
        if (!isRight) {
            throw new AssertionError("Expected message " + next + " whole, and got " + message.position());
        }
        next++;
    }

    @Override
    public void onGap(Gap gap) {
        assertThat(List.of(gap.from().sequence(), gap.to().sequence())).containsExactly(next, next + gap.count());
        next += gap.count();
        missed += gap.count();
    }

    @Override
    public void onPublisherLost(long incarnation) {
        isPublisherLost = true;
    }

    private static int lengthOf(long sequence) {
        return 8 * (int) (sequence * 7 % (MAX_WORDS + 1));
    }

    private static long wordOf(long sequence, int word) {
        return ~(sequence << 8 | word);
    }
}
