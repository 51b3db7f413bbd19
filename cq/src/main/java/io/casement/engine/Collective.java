package io.casement.engine;

import io.casement.reduce.Kernel;
import io.casement.util.Chain;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/** One collective call: what was asked for. Its steps are worked out when its turn comes. */
final class Collective extends Operation {
    /** Which call. Part of its messages' tags, so that members that disagree find out. */
    enum Kind {
        BARRIER,
        BROADCAST,
        REDUCE,
        ALL_REDUCE,
        GATHER,
        SCATTER,
        ALL_GATHER,
        ALL_TO_ALL
    }

    /** Its place in its group's queue. */
    final Chain.Node<Collective> node = new Chain.Node<>(this);

    Kind kind = Kind.BARRIER;
    int root;
    MemorySegment source = MemorySegment.NULL;
    MemorySegment into = MemorySegment.NULL;

    @Nullable
    Kernel kernel;

    Collective(Engine engine) {
        super(engine);
    }

    Collective begin(Kind call, int rootRank, MemorySegment from, MemorySegment to, @Nullable Kernel reduction) {
        kind = call;
        root = rootRank;
        source = from;
        into = to;
        kernel = reduction;
        describe(null, 0, to.byteSize());
        pending = true;
        return this;
    }

    @Override
    public int flags() {
        return COLLECTIVE;
    }

    @Override
    boolean cancel() {
        return false;
    }

    @Override
    void recycle() {
        engine.requests.collectives.give(this);
    }

    @Override
    void finish(Status outcome) {
        node.unlink();
        source = MemorySegment.NULL;
        into = MemorySegment.NULL;
        super.finish(outcome);
    }
}
