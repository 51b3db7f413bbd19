package io.casement;

import static java.util.Objects.requireNonNull;

import io.casement.shm.domain.Domain;
import io.casement.shm.domain.Names;
import io.casement.shm.memory.BlockPool;
import io.casement.shm.ring.RingSize;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.agrona.BitUtil;
import org.jspecify.annotations.Nullable;

/**
 * How an endpoint behaves. Immutable, and safe for any thread. Each setting has a system property, such as {@code
 * casement.ring.size}, and failing that an environment variable, such as {@code CASEMENT_RING_SIZE}. A
 * {@code with...} method gives a changed copy, or throws {@link IllegalArgumentException} for a value out of range.
 */
public final class Settings {
    private static final long KIB = 1024;
    private static final long MIB = KIB * KIB;

    // Written only by the wither that has just made the copy, and published through a final field.
    private static final class Values implements Cloneable {
        private Path directory = Domain.defaultRoot();
        private WaitMode waitMode = WaitMode.ADAPTIVE;
        private long ringSize = RingSize.NOMINAL;
        private boolean elasticRings = true;
        private long queueLimit = 32 * MIB;
        private long heapSize = 1024 * MIB;
        private int requestLimit = 1 << 17;
        private int peerLimit = 1024;
        private int progressLimit = 64;
        private int reclaimLimit = 256;
        private boolean crossProcessCopy = true;
        private boolean groupAccess;
        private boolean sharedMemory = true;
        private Fabric fabric = Fabric.TCP;
        private @Nullable InetSocketAddress listenAddress;
        private Map<String, InetSocketAddress> peerAddresses = Map.of();
        private @Nullable Path secretFile;
        private Duration peerTimeout = Duration.ofSeconds(10);
        private @Nullable String ofiProvider;
        private @Nullable Path ofiLibrary;
        private ThreadFactory threadFactory =
                Thread.ofPlatform().name("casement-background").daemon().factory();

        private Values copy() {
            try {
                return (Values) clone();
            } catch (CloneNotSupportedException e) {
                throw new AssertionError(e);
            }
        }
    }

    private final Values values;

    private Settings(Values values) {
        this.values = values;
        requireRange("casement.ring.size", values.ringSize, RingSize.MIN_CAPACITY, RingSize.MAX_CAPACITY);
        if (!BitUtil.isPowerOfTwo(values.ringSize)) {
            throw new IllegalArgumentException("casement.ring.size must be a power of two, not " + values.ringSize
                    + ". The next is " + BitUtil.findNextPositivePowerOfTwo(values.ringSize));
        }
        requireRange("casement.queue.limit", values.queueLimit, 4 * KIB, BlockPool.MAX_BLOCK_BYTES);
        requireRange("casement.heap.size", values.heapSize, 4 * KIB, MIB * MIB);
        requireRange("casement.request.limit", values.requestLimit, 1, 1 << 22);
        requireRange("casement.peer.limit", values.peerLimit, 1, 1 << 16);
        requireRange("casement.progress.limit", values.progressLimit, 1, 1 << 20);
        requireRange("casement.reclaim.limit", values.reclaimLimit, 1, 1 << 22);
        requireRange(
                "casement.peer.timeout, in milliseconds,",
                TimeUnit.MILLISECONDS.convert(values.peerTimeout),
                100,
                TimeUnit.DAYS.toMillis(1));
        values.peerAddresses.forEach((name, address) -> {
            requireRange(
                    "the port of " + Names.requireValid("peer", name) + " in casement.peers",
                    address.getPort(),
                    1,
                    65535);
        });
    }

    /**
     * The defaults, as changed by the system properties and the environment at the time of the call.
     *
     * @throws IllegalArgumentException if one has a bad value, if a {@code casement.} property is not a setting, or if
     *     a variable's name is nearly that of one
     */
    public static Settings defaults() {
        return SettingText.apply(new Settings(new Values()), System.getProperties(), System.getenv());
    }

    /** {@code casement.dir}: the folder that holds the domains. By default {@code /dev/shm/casement-UID}. */
    public Path directory() {
        return values.directory;
    }

    /** Peers find each other only in the same folder, which should be on a tmpfs. */
    public Settings withDirectory(Path directory) {
        return with(v -> v.directory = requireNonNull(directory));
    }

    /** {@code casement.wait}: by default {@link WaitMode#ADAPTIVE}. */
    public WaitMode waitMode() {
        return values.waitMode;
    }

    /** For every wait of the endpoint, and of its groups, windows and topics. */
    public Settings withWaitMode(WaitMode mode) {
        return with(v -> v.waitMode = requireNonNull(mode));
    }

    /**
     * {@code casement.ring.size}: the bytes that each ring of this endpoint takes without waiting for its reader. An
     * eighth of it is the longest inline message.
     *
     * @return a power of two, which for {@linkplain #elasticRings() elastic rings} is 256 KiB
     */
    public long ringSize() {
        return values.ringSize;
    }

    /**
     * Whether the rings that this endpoint writes in shared memory are small when quiet and large under a stream.
     *
     * @return true unless {@code casement.ring.size} has been set
     */
    public boolean elasticRings() {
        return values.elasticRings;
    }

    /**
     * Fixes the size of the rings, which then have all their memory from the start.
     *
     * @param bytes a power of two from 1 KiB to 1 GiB
     * @return a copy of these settings
     * @throws IllegalArgumentException for any other size
     */
    public Settings withRingSize(long bytes) {
        return with(v -> {
            v.ringSize = bytes;
            v.elasticRings = false;
        });
    }

    /**
     * {@code casement.queue.limit}: the bytes of unreceived messages that this endpoint holds for each sender before
     * that sender must wait, counting 256 extra for each message. Also the longest message that {@code poll} takes, and
     * the most that handlers' sends may leave in each peer's backlog. By default 32 MiB.
     */
    public long queueLimit() {
        return values.queueLimit;
    }

    /** From 4 KiB to 1 GiB. */
    public Settings withQueueLimit(long bytes) {
        return with(v -> v.queueLimit = bytes);
    }

    /** {@code casement.heap.size}: how far the shared heap may grow. It takes memory only as used. By default 1 GiB. */
    public long heapSize() {
        return values.heapSize;
    }

    /** From 4 KiB to 1 TiB. */
    public Settings withHeapSize(long bytes) {
        return with(v -> v.heapSize = bytes);
    }

    /** {@code casement.request.limit}: how many requests may be started and not collected. By default 131,072. */
    public int requestLimit() {
        return values.requestLimit;
    }

    /** From 1 to 4,194,304. */
    public Settings withRequestLimit(int requests) {
        return with(v -> v.requestLimit = requests);
    }

    /**
     * {@code casement.peer.limit}: how many peers this endpoint may have, itself included. By default 1,024.
     */
    public int peerLimit() {
        return values.peerLimit;
    }

    /** From 1 to 65,536. */
    public Settings withPeerLimit(int peers) {
        return with(v -> v.peerLimit = peers);
    }

    /** {@code casement.progress.limit}: how many frames one round of progress reads and writes. By default 64. */
    public int progressLimit() {
        return values.progressLimit;
    }

    /** From 1 to 1,048,576. */
    public Settings withProgressLimit(int frames) {
        return with(v -> v.progressLimit = frames);
    }

    /** {@code casement.reclaim.limit}: how many requests one poll of the completion queue collects. By default 256. */
    public int reclaimLimit() {
        return values.reclaimLimit;
    }

    /** From 1 to 4,194,304. */
    public Settings withReclaimLimit(int requests) {
        return with(v -> v.reclaimLimit = requests);
    }

    /**
     * {@code casement.cross.process.copy}: whether to try {@code process_vm_readv} on large messages. Turn it off where
     * a seccomp filter punishes the call with more than an error. By default on.
     */
    public boolean crossProcessCopy() {
        return values.crossProcessCopy;
    }

    /** When off, a large message from private memory is copied twice. */
    public Settings withCrossProcessCopy(boolean on) {
        return with(v -> v.crossProcessCopy = on);
    }

    /** {@code casement.group.access}: whether other users in the folder's group may join. By default off. */
    public boolean groupAccess() {
        return values.groupAccess;
    }

    /** When on, folders and files have modes 2770 and 660 in place of 700 and 600. */
    public Settings withGroupAccess(boolean on) {
        return with(v -> v.groupAccess = on);
    }

    /**
     * {@code casement.shm}: whether peers in the domain's folder are reached over shared memory. When off, the endpoint
     * listens on loopback and all of its links to others go over the fabric. By default on.
     */
    public boolean sharedMemory() {
        return values.sharedMemory;
    }

    /** When off, the fabric module must be on the class path or the module path. */
    public Settings withSharedMemory(boolean on) {
        return with(v -> v.sharedMemory = on);
    }

    /** {@code casement.fabric}: by default {@link Fabric#TCP}. */
    public Fabric fabric() {
        return values.fabric;
    }

    /** Both ends of a link must choose the same. */
    public Settings withFabric(Fabric fabric) {
        return with(v -> v.fabric = requireNonNull(fabric));
    }

    /**
     * {@code casement.listen}: where other hosts may connect. Port 0 takes any that is free. By default null: nothing
     * listens, unless a launcher's job spans hosts.
     */
    public @Nullable InetSocketAddress listenAddress() {
        return values.listenAddress;
    }

    /** An address needs a {@link #secretFile()} too. Null is none. */
    public Settings withListenAddress(@Nullable InetSocketAddress address) {
        return with(v -> v.listenAddress = address);
    }

    /** {@code casement.peers}: where to find the endpoints of these names if they are not in the domain's folder. */
    public Map<String, InetSocketAddress> peerAddresses() {
        return values.peerAddresses;
    }

    /** The map is copied. Each key must be a valid name, and each address needs a port. */
    public Settings withPeerAddresses(Map<String, InetSocketAddress> addresses) {
        return with(v -> v.peerAddresses = Map.copyOf(addresses));
    }

    /**
     * {@code casement.secret.file}: a file with the secret that both ends of a link between hosts must prove. Needed to
     * listen and to connect to an address, but not under a launcher. By default null.
     */
    public @Nullable Path secretFile() {
        return values.secretFile;
    }

    /** A file of 16 to 4,096 bytes that other users cannot read, or null for none. */
    public Settings withSecretFile(@Nullable Path file) {
        return with(v -> v.secretFile = file);
    }

    /**
     * {@code casement.peer.timeout}: how long a peer on another host may be silent before it is lost. By default 10 s.
     */
    public Duration peerTimeout() {
        return values.peerTimeout;
    }

    /** From 100 ms to a day. */
    public Settings withPeerTimeout(Duration timeout) {
        return with(v -> v.peerTimeout = requireNonNull(timeout));
    }

    /**
     * {@code casement.ofi.provider}: such as {@code verbs} or {@code tcp;ofi_rxm}. By default null: libfabric's first
     * choice.
     */
    public @Nullable String ofiProvider() {
        return values.ofiProvider;
    }

    /** Null leaves the choice to libfabric. */
    public Settings withOfiProvider(@Nullable String provider) {
        return with(v -> v.ofiProvider = provider);
    }

    /**
     * {@code casement.ofi.library}: the path of {@code libfabric.so.1}. By default null: wherever the system finds it.
     */
    public @Nullable Path ofiLibrary() {
        return values.ofiLibrary;
    }

    /** Null leaves the search to the system. */
    public Settings withOfiLibrary(@Nullable Path library) {
        return with(v -> v.ofiLibrary = library);
    }

    /**
     * Makes the endpoint's background thread, which sets up links and watches for deaths; a second that serves its
     * links between hosts if it has any; and now and then one that logs. By default daemons.
     */
    public ThreadFactory threadFactory() {
        return values.threadFactory;
    }

    /** The factory may be called from any thread. This setting has no property. */
    public Settings withThreadFactory(ThreadFactory factory) {
        return with(v -> v.threadFactory = requireNonNull(factory));
    }

    /** Each property and its value, for a log. The form may change. */
    @Override
    public String toString() {
        return SettingText.describe(this);
    }

    private Settings with(Consumer<Values> change) {
        Values copy = values.copy();
        change.accept(copy);
        return new Settings(copy);
    }

    private static void requireRange(String name, long value, long min, long max) {
        if (value < min || value > max) {
            throw new IllegalArgumentException(name + " must be from " + min + " to " + max + ", not " + value);
        }
    }
}
