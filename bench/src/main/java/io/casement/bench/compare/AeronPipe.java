package io.casement.bench.compare;

import io.aeron.Aeron;
import io.aeron.AeronVersion;
import io.aeron.CommonContext;
import io.aeron.ExclusivePublication;
import io.aeron.Image;
import io.aeron.Subscription;
import io.aeron.driver.MediaDriver;
import io.aeron.driver.ThreadingMode;
import io.aeron.logbuffer.BufferClaim;
import io.aeron.logbuffer.FragmentHandler;
import io.aeron.logbuffer.Header;
import io.casement.tools.bench.Case;
import io.casement.tools.bench.Pipe;
import io.casement.tools.bench.Rig;
import io.casement.tools.bench.Workload;
import java.nio.file.Path;
import java.util.concurrent.locks.LockSupport;
import org.agrona.CloseHelper;
import org.agrona.DirectBuffer;
import org.agrona.concurrent.SleepingMillisIdleStrategy;
import org.jspecify.annotations.Nullable;

/** Aeron IPC: exclusive publications, images polled directly, and a driver that leaves the CPUs to them. */
final class AeronPipe extends Pipe implements FragmentHandler {
    private static final int MTU = 65_504;
    private static final long FEED_SLEEP_MILLIS = 30;

    private final @Nullable MediaDriver driver;
    private final Aeron aeron;
    private final ExclusivePublication publication;
    private final Image image;
    private final BufferClaim claim = new BufferClaim();

    AeronPipe(Rig rig, Path folder, Workload workload) {
        super(rig, workload);
        // A driver that woke every millisecond on these two CPUs would be the 99th percentile. The terms
        // hold what a feed sends in a turn.
        long driverSleepMillis = workload.kind() == Case.Kind.ONE_WAY ? FEED_SLEEP_MILLIS : 1;
        String directory = folder.resolve("aeron").toString();
        driver = rig.isDriver
                ? MediaDriver.launch(new MediaDriver.Context()
                        .aeronDirectoryName(directory)
                        .threadingMode(ThreadingMode.SHARED)
                        .sharedIdleStrategy(new SleepingMillisIdleStrategy(driverSleepMillis))
                        .sharedThreadFactory(rig::unpinned)
                        .ipcMtuLength(MTU)
                        .termBufferSparseFile(false)
                        .dirDeleteOnShutdown(true))
                : null;
        rig.meet();
        aeron = Aeron.connect(new Aeron.Context()
                .aeronDirectoryName(directory)
                .preTouchMappedMemory(true)
                .threadFactory(rig::unpinned));
        publication = aeron.addExclusivePublication(CommonContext.IPC_CHANNEL, rig.isDriver ? 1 : 2);
        Subscription subscription = aeron.addSubscription(CommonContext.IPC_CHANNEL, rig.isDriver ? 2 : 1);
        while (!publication.isConnected() || subscription.imageCount() == 0) {
            LockSupport.parkNanos(1_000_000);
        }
        image = subscription.imageAtIndex(0);
    }

    static String version() {
        return "Aeron " + AeronVersion.VERSION;
    }

    @Override
    protected void send() {
        while (publication.tryClaim(bytes, claim) < 0) {
            rig.relax();
        }
        write(claim.buffer(), claim.offset());
        claim.commit();
    }

    @Override
    protected int poll(int limit) {
        return image.poll(this, limit);
    }

    @Override
    public void onFragment(DirectBuffer buffer, int offset, int length, Header header) {
        read(buffer, offset);
    }

    @Override
    public void close() {
        aeron.close();
        rig.meet();
        CloseHelper.close(driver);
    }
}
