package io.casement.fabric.net;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.casement.fabric.link.Identity;
import io.casement.fabric.link.Pipe;
import io.casement.shm.os.Diagnostics;
import io.casement.shm.wait.Deadline;
import java.io.EOFException;
import java.io.IOException;
import java.net.ConnectException;
import java.net.ProtocolException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.SelectionKey;
import java.nio.channels.SocketChannel;
import java.security.MessageDigest;
import java.util.concurrent.TimeUnit;
import org.agrona.CloseHelper;
import org.jspecify.annotations.Nullable;

/**
 * Turns a new socket into a link, or drops it. Until the far end has proved the secret, it can make this read 236
 * bytes, and hold a socket for two seconds. Every field is little-endian.
 *
 * <pre>
 * hello    dialler, then listener   "CSMTLINK", version (4), random challenge (32)
 * proof    dialler, then listener   HMAC-SHA256 (32), identity (160)
 * verdict  arbiter, then the other  answer (4), length (4), the pipe's address or a reason in UTF-8
 * </pre>
 *
 * The hash covers a byte for its sender's role (1 for the dialler), the dialler's and the listener's challenges, and
 * the identity. A listener answers a wrong proof with zeros. The arbiter is the end with the lower incarnation, so that
 * when two dial each other at once, one of them alone chooses the socket to keep.
 */
final class Handshake {
    static final int VERSION = 1;

    private static final byte[] MAGIC = "CSMTLINK".getBytes(US_ASCII);
    private static final int CHALLENGE_BYTES = 32;
    private static final int HELLO_BYTES = MAGIC.length + Integer.BYTES + CHALLENGE_BYTES;
    private static final int PROOF_BYTES = Secret.PROOF_BYTES + Identity.BYTES;
    private static final int MAX_ADDRESS_BYTES = 16 * 1024;
    private static final long PATIENCE_NANOS = TimeUnit.SECONDS.toNanos(2);

    /** On the wire, each is its ordinal. */
    enum Answer {
        YES,
        /** The two share memory, and need no socket. */
        NEIGHBOUR,
        /** The two have a link already, or are making one. */
        LINKED,
        NAME_TAKEN,
        /** The pipe could not be made. */
        FAILED
    }

    private interface Step {
        void take(ByteBuffer message) throws IOException;
    }

    /** Null at the end that listened. */
    final @Nullable Dial dial;

    private final Switchboard board;
    private final SelectionKey key;
    private final SocketChannel socket;
    private final Identity self;
    private final Secret secret;
    private final byte[] challenge = Secret.randomBytes(CHALLENGE_BYTES);
    private final byte[] peerChallenge = new byte[CHALLENGE_BYTES];

    private ByteBuffer message = allocate(HELLO_BYTES);
    private Step step = this::takeHello;
    private long deadline = Deadline.afterNanos(PATIENCE_NANOS);
    private boolean greeted;
    private @Nullable Identity peer;
    private @Nullable Pipe pipe;
    private boolean over;

    Handshake(Switchboard board, SelectionKey key, Identity self, Secret secret, @Nullable Dial dial) {
        this.board = board;
        this.key = key;
        this.self = self;
        this.secret = secret;
        this.dial = dial;
        socket = (SocketChannel) key.channel();
    }

    long deadline() {
        return deadline;
    }

    boolean isProven() {
        return peer != null;
    }

    /** Whether this end has said yes to a peer of this name, and waits to hear the same. */
    boolean hasPromised(String name) {
        return pipe != null && requireNonNull(peer).name().equals(name);
    }

    /** Does whatever the socket allows now. */
    void advance() {
        try {
            if (socket.isConnectionPending() && !socket.finishConnect()) {
                return;
            }
            key.interestOps(SelectionKey.OP_READ);
            if (dial != null && !greeted) {
                greet();
            }
            while (!over && isComplete(message)) {
                step.take(message.flip());
            }
        } catch (ConnectException nobodyThere) {
            end(Dial.Result.ABSENT, "nothing listens (" + nobodyThere.getMessage() + ")");
        } catch (ProtocolException e) {
            end(Dial.Result.REFUSED, String.valueOf(e.getMessage()));
        } catch (IOException e) {
            end(Dial.Result.UNLUCKY, "the connection failed (" + e.getMessage() + ")");
        }
    }

    /** Closes the socket, and reports to the dial. */
    void end(Dial.Result result, String detail) {
        over = true;
        String from = String.valueOf(socket.socket().getRemoteSocketAddress());
        CloseHelper.quietCloseAll(pipe, socket);
        board.onEnded(this, result, detail, from);
    }

    private boolean isComplete(ByteBuffer wanted) throws IOException {
        if (wanted.hasRemaining() && socket.read(wanted) < 0) {
            throw new EOFException("the other end hung up");
        }
        return !wanted.hasRemaining();
    }

    private void greet() throws IOException {
        greeted = true;
        send(allocate(HELLO_BYTES).put(MAGIC).putInt(VERSION).put(challenge));
    }

    private void takeHello(ByteBuffer hello) throws IOException {
        if (!hello.slice(0, MAGIC.length).equals(ByteBuffer.wrap(MAGIC))) {
            throw new ProtocolException("the other end is not a Casement endpoint");
        }
        int version = hello.position(MAGIC.length).getInt();
        hello.get(peerChallenge);
        if (dial == null) {
            greet();
        }
        if (version != VERSION) {
            throw new ProtocolException("the other end speaks version " + version + " of the protocol, and this one "
                    + VERSION + ". Use one release of Casement throughout");
        }
        if (dial != null) {
            sendProof();
        }
        expect(PROOF_BYTES, this::takeProof);
    }

    private void sendProof() throws IOException {
        byte[] identity = self.write(allocate(Identity.BYTES)).array();
        send(allocate(PROOF_BYTES).put(proofOf(dial != null, identity)).put(identity));
    }

    private void takeProof(ByteBuffer proof) throws IOException {
        byte[] hash = new byte[Secret.PROOF_BYTES];
        byte[] identity = new byte[Identity.BYTES];
        proof.get(hash).get(Secret.PROOF_BYTES, identity);
        if (!MessageDigest.isEqual(hash, proofOf(dial == null, identity))) {
            if (dial == null) {
                send(allocate(PROOF_BYTES).position(PROOF_BYTES));
            }
            throw new ProtocolException("the two ends have different secrets. Give both the same casement.secret.file");
        }
        if (dial == null) {
            sendProof();
        }
        Identity other = Identity.read(proof);
        if (dial != null && dial.incarnation != 0 && dial.incarnation != other.incarnation()) {
            end(Dial.Result.ABSENT, "another endpoint listens now");
        } else {
            beginVerdicts(other);
        }
    }

    private void beginVerdicts(Identity other) throws IOException {
        if (dial != null) {
            dial.settleOnCurrent();
        }
        if (!other.domain().equals(self.domain()) || other.fabric() != self.fabric()) {
            throw new ProtocolException(other.name() + " is in the domain " + other.domain() + " and uses "
                    + other.carrier() + ", and " + self.name() + " is in " + self.domain() + " and uses "
                    + self.carrier() + ". Both must agree");
        }
        peer = other;
        deadline = Deadline.afterNanos(Math.max(self.timeoutNanos(), PATIENCE_NANOS));
        expect(2 * Integer.BYTES, this::takeVerdictHeader);
        if (isArbiter()) {
            sendVerdict();
        }
    }

    private boolean isArbiter() {
        long other = requireNonNull(peer).incarnation();
        return self.incarnation() < other || (self.incarnation() == other && dial != null);
    }

    @SuppressWarnings("EnumOrdinal")
    private void sendVerdict() throws IOException {
        Answer answer = board.judge(requireNonNull(peer));
        String reason = "";
        try {
            pipe = answer == Answer.YES ? board.openPipe(requireNonNull(peer), key) : null;
        } catch (IOException | RuntimeException e) {
            answer = Answer.FAILED;
            reason = self.name() + " cannot take the link: " + e.getMessage();
        }
        byte[] body = pipe == null ? reason.getBytes(UTF_8) : pipe.address();
        send(allocate(2 * Integer.BYTES + body.length)
                .putInt(answer.ordinal())
                .putInt(body.length)
                .put(body));
        if (answer != Answer.YES) {
            conclude(answer, reason);
        }
    }

    @SuppressWarnings("EnumOrdinal")
    private void takeVerdictHeader(ByteBuffer header) throws ProtocolException {
        int answer = header.getInt();
        int length = header.getInt();
        if (answer < 0 || answer >= Answer.values().length || length < 0 || length > MAX_ADDRESS_BYTES) {
            throw new ProtocolException("the other end gave the answer " + answer + " with " + length + " bytes");
        }
        byte[] body = new byte[length];
        expect(length, bytes -> {
            bytes.get(body);
            takeVerdict(Answer.values()[answer], body);
        });
    }

    private void takeVerdict(Answer answer, byte[] body) throws IOException {
        if (answer != Answer.YES) {
            conclude(answer, Diagnostics.printable(new String(body, UTF_8)));
            return;
        }
        if (!isArbiter()) {
            sendVerdict();
        }
        if (!over) {
            requireNonNull(pipe).join(body);
            over = true;
            board.onLinked(this, requireNonNull(peer), key, pipe);
        }
    }

    private void conclude(Answer answer, String reason) {
        Identity other = requireNonNull(peer);
        if (answer == Answer.NEIGHBOUR || board.links.isConnectedTo(other)) {
            end(Dial.Result.REACHED, other.name());
        } else if (answer == Answer.FAILED) {
            end(Dial.Result.REFUSED, reason);
        } else if (answer == Answer.LINKED) {
            end(Dial.Result.UNLUCKY, other.name() + " is busy with another link to " + self.name());
        } else {
            end(
                    Dial.Result.UNLUCKY,
                    "one end knows another live endpoint named " + self.name() + " or " + other.name());
        }
    }

    private byte[] proofOf(boolean dialler, byte[] identity) {
        byte[] role = {(byte) (dialler ? 1 : 0)};
        return secret.prove(
                role, dial != null ? challenge : peerChallenge, dial != null ? peerChallenge : challenge, identity);
    }

    private void expect(int length, Step next) {
        message = allocate(length);
        step = next;
    }

    // All of a handshake is far less than a new socket's buffer holds.
    private void send(ByteBuffer filled) throws IOException {
        socket.write(filled.flip());
        if (filled.hasRemaining()) {
            throw new IOException("its buffer is full");
        }
    }

    private static ByteBuffer allocate(int length) {
        return ByteBuffer.allocate(length).order(ByteOrder.LITTLE_ENDIAN);
    }
}
