import static java.lang.foreign.ValueLayout.JAVA_LONG;

import io.casement.Endpoint;
import io.casement.Peer;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.List;

/** Start it twice, in either order: once with the argument {@code ping}, once with {@code pong}. */
public class PingPong {
    private static final long BALL = 1;
    private static final int ROUNDS = 100_000;

    public static void main(String[] args) {
        if (args.length != 1 || !List.of("ping", "pong").contains(args[0])) {
            System.err.println("Usage: PingPong ping|pong");
            System.exit(2);
        }
        try (Endpoint me = Endpoint.open("ping-pong", args[0]);
                Arena arena = Arena.ofConfined()) {
            MemorySegment ball = arena.allocate(JAVA_LONG);
            if (args[0].equals("ping")) {
                ping(me.connect("pong", Duration.ofMinutes(1)), ball);
            } else {
                pong(me, ball);
            }
        }
    }

    private static void ping(Peer pong, MemorySegment ball) {
        long start = System.nanoTime();
        for (long round = 0; round < ROUNDS; round++) {
            ball.set(JAVA_LONG, 0, round);
            pong.send(BALL, ball);
            pong.receive(BALL, ball);
            if (ball.get(JAVA_LONG, 0) != round + 1) {
                throw new IllegalStateException("Wrong answer in round " + round);
            }
        }
        long nanos = (System.nanoTime() - start) / ROUNDS;
        System.out.println(ROUNDS + " round trips, " + nanos + " ns each with the warm-up");
    }

    // A server does not connect. It takes whoever writes first, and from then on would notice that peer's death.
    private static void pong(Endpoint me, MemorySegment ball) {
        Peer ping = me.probe(BALL).source();
        for (long round = 0; round < ROUNDS; round++) {
            ping.receive(BALL, ball);
            ball.set(JAVA_LONG, 0, ball.get(JAVA_LONG, 0) + 1);
            ping.send(BALL, ball);
        }
        System.out.println("Answered " + ping.name() + " " + ROUNDS + " times");
    }
}
