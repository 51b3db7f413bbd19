package io.casement.tools.bench;

import io.casement.Claim;
import io.casement.Message;
import io.casement.MessageHandler;
import io.casement.Peer;

/** Claim and poll: no copy at either end. */
final class LinkPipe extends Pipe implements MessageHandler {
    LinkPipe(Rig rig, Workload workload) {
        super(rig, workload);
    }

    @Override
    protected void send() {
        Claim claim = rig.peer.claim(Rig.DATA, bytes);
        write(claim.buffer(), 0);
        claim.commit();
    }

    @Override
    protected int poll(int limit) {
        return rig.endpoint.poll(this, limit);
    }

    @Override
    public void onMessage(Message message) {
        read(message.buffer(), 0);
    }

    @Override
    public void onPeerLost(Peer peer) {
        rig.requireNot(peer);
    }
}
