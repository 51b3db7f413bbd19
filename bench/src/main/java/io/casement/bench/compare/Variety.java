package io.casement.bench.compare;

import io.casement.Inbox;
import io.casement.Message;
import io.casement.MessageHandler;
import io.casement.SharedBuffer;
import io.casement.tools.bench.Case;
import io.casement.tools.bench.Rig;
import io.casement.window.Window;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.List;
import org.agrona.CloseHelper;

/** Uses every kind of buffer with every kind of call, so that the JIT has seen what it would in a large program. */
final class Variety implements Case.Trial {
    static final String ID = "variety";

    private final Rig rig;
    private final Window window;
    private final SharedBuffer shared;
    private final List<MemorySegment> segments;
    private final List<MessageHandler> handlers =
            List.of(Message::buffer, Message::segment, message -> message.keep().close());

    @SuppressWarnings("MustBeClosedChecker") // By close.
    private final Arena confined = Arena.ofConfined();

    private long turn;

    Variety(Rig rig) {
        this.rig = rig;
        window = rig.window(ID, 4096);
        shared = rig.endpoint.allocate(512);
        segments = List.of(
                MemorySegment.ofArray(new byte[8]),
                MemorySegment.ofArray(new long[4]),
                MemorySegment.ofArray(new int[25]),
                Arena.global().allocate(24),
                confined.allocate(4),
                shared.segment());
    }

    @Override
    public void run(long count) {
        for (long i = 0; i < count; i++, turn++) {
            MemorySegment segment = segments.get((int) (turn % segments.size()));
            rig.peer.send(Rig.DATA, segment);
            rig.endpoint.receive(Rig.DATA, segment);
            rig.peer.sendWithData(Rig.DATA, turn, segment);
            rig.endpoint.completions().await(rig.peer.startReceive(Inbox.ANY_TAG, shared.buffer(), 0, 512));
            rig.peer.send(Rig.DATA, shared.buffer(), 0, 16);
            rig.endpoint.poll(handlers.get((int) (turn % handlers.size())), 1, Rig.PATIENCE);
            window.put(0, segment);
            window.get(0, segment);
        }
    }

    @Override
    public void close() {
        CloseHelper.closeAll(window, shared, confined);
    }
}
