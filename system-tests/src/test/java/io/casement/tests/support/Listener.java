package io.casement.tests.support;

import static io.casement.tests.support.Payloads.number;
import static org.assertj.core.api.Assertions.assertThat;

import io.casement.Gap;
import io.casement.Position;
import io.casement.Publisher;
import io.casement.Subscriber;
import io.casement.TopicHandler;
import io.casement.TopicMessage;
import io.casement.journal.Replay;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.LongStream;

/**
 * A topic's handler that writes down what it is told, with each publisher as a letter: {@code +a}, {@code a0}, {@code
 * -a}, and for a gap {@code a2..b0(5)}.
 */
public class Listener implements TopicHandler {
    public final List<String> events = new ArrayList<>();

    private final List<Long> publishers = new ArrayList<>();

    /** Publishes messages whose tag and only word are their sequence number. */
    public static void publish(Publisher publisher, int count) {
        for (int i = 0; i < count; i++) {
            publisher.send(publisher.sequence(), number(publisher.sequence()));
        }
    }

    /** What a run of messages is written down as. */
    public static List<String> run(String publisher, long from, long to) {
        return LongStream.range(from, to)
                .mapToObj(sequence -> publisher + sequence)
                .toList();
    }

    @Override
    public void onMessage(TopicMessage message) {
        assertThat(List.of(message.tag(), message.buffer().getLong(0))).containsOnly(message.sequence());
        events.add(nameOf(message.position()));
    }

    @Override
    public void onGap(Gap gap) {
        events.add(nameOf(gap.from()) + ".." + nameOf(gap.to()) + "(" + gap.count() + ")");
    }

    @Override
    public void onPublisherJoined(long incarnation) {
        events.add("+" + letterOf(incarnation));
    }

    @Override
    public void onPublisherLost(long incarnation) {
        events.add("-" + letterOf(incarnation));
    }

    public List<String> drain(Subscriber subscriber) {
        subscriber.poll(this, Integer.MAX_VALUE);
        return events;
    }

    public List<String> drain(Replay replay) {
        do {
            replay.poll(this, Integer.MAX_VALUE);
        } while (!replay.isAtEnd());
        return events;
    }

    public List<String> pollUntil(Subscriber subscriber, String event) {
        Eventually.until(() -> subscriber.poll(this, 1000, Duration.ofMillis(1)) >= 0 && events.contains(event));
        return events;
    }

    private String nameOf(Position position) {
        return letterOf(position.incarnation()) + position.sequence();
    }

    private String letterOf(long incarnation) {
        if (!publishers.contains(incarnation)) {
            publishers.add(incarnation);
        }
        return Character.toString('a' + publishers.indexOf(incarnation));
    }
}
