import static java.lang.foreign.ValueLayout.JAVA_LONG;

import com.sun.management.ThreadMXBean;
import io.casement.Claim;
import io.casement.Endpoint;
import io.casement.Message;
import io.casement.MessageHandler;
import io.casement.Peer;
import io.casement.PeerLostException;
import io.casement.SendStatus;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import org.agrona.concurrent.BackoffIdleStrategy;
import org.agrona.concurrent.IdleStrategy;

/**
 * An order gateway that never waits for a client and allocates nothing for an order, while its clients come, are killed
 * and come back. Start {@code Gateway serve}, then any number of {@code Gateway client NAME}, and end it with {@code
 * Gateway stop}.
 */
public class Gateway implements MessageHandler {
    private static final long ORDER = 1;
    private static final long ACK = 2;
    private static final long STOP = 3;
    private static final Duration PATIENCE = Duration.ofMinutes(1);

    private long orders;
    private boolean stopped;

    public static void main(String[] args) {
        switch (args.length == 0 ? "" : args[0]) {
            case "serve" -> new Gateway().serve();
            case "client" -> trade(args.length > 1 ? args[1] : "client");
            case "stop" -> stop();
            default -> {
                System.err.println("Usage: Gateway serve | client NAME | stop");
                System.exit(2);
            }
        }
    }

    @Override
    public void onMessage(Message order) {
        if (order.tag() == STOP) {
            stopped = true;
            return;
        }
        Peer client = order.source();
        SendStatus status = client.tryClaim(ACK, 2 * Long.BYTES);
        if (status == SendStatus.BACK_PRESSURED) {
            // This client is not reading. Its order waits for a later poll, and nobody else's does.
            order.defer();
            return;
        }
        orders++;
        if (status == SendStatus.OK) {
            Claim ack = client.currentClaim();
            ack.buffer().putLong(0, order.buffer().getLong(0));
            ack.buffer().putLong(Long.BYTES, orders);
            ack.commit();
        }
    }

    @Override
    public void onPeerJoined(Peer client) {
        System.out.println(client.name() + " joined");
    }

    @Override
    public void onPeerLost(Peer client) {
        System.out.println(client.name() + " was lost, and all its orders have been seen");
    }

    private void serve() {
        ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
        IdleStrategy idler = new BackoffIdleStrategy();
        try (Endpoint me = Endpoint.open("gateway-example", "gateway")) {
            long allocatingPolls = 0;
            while (!stopped) {
                long before = threads.getCurrentThreadAllocatedBytes();
                int handled = me.poll(this);
                allocatingPolls += threads.getCurrentThreadAllocatedBytes() > before ? 1 : 0;
                idler.idle(handled);
            }
            System.out.println(orders + " orders. " + allocatingPolls + " polls allocated, to set up and to print");
        }
    }

    private static void trade(String name) {
        try (Endpoint me = Endpoint.open("gateway-example", name);
                Arena arena = Arena.ofConfined()) {
            Peer gateway = me.connect("gateway", PATIENCE);
            MemorySegment order = arena.allocate(JAVA_LONG);
            MemorySegment ack = arena.allocate(JAVA_LONG, 2);
            for (long id = 1; ; id++) {
                order.set(JAVA_LONG, 0, id);
                gateway.send(ORDER, order);
                gateway.receive(ACK, ack);
                if (ack.get(JAVA_LONG, 0) != id) {
                    throw new IllegalStateException("Order " + id + " got another's acknowledgement");
                }
                if (id == 20_000) {
                    System.out.println(name + " is trading. Kill it whenever you like");
                }
            }
        } catch (PeerLostException closed) {
            System.out.println(closed.getMessage());
        }
    }

    private static void stop() {
        try (Endpoint me = Endpoint.open("gateway-example", "operator")) {
            me.connect("gateway", PATIENCE).send(STOP, MemorySegment.NULL);
        }
    }
}
