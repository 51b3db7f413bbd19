package io.casement.bench.compare;

import io.aeron.Aeron;
import io.aeron.AeronVersion;
import io.aeron.CommonContext;
import io.aeron.ExclusivePublication;
import io.aeron.Image;
import io.aeron.ImageFragmentAssembler;
import io.aeron.Subscription;
import io.aeron.driver.MediaDriver;
import io.aeron.driver.ThreadingMode;
import io.aeron.logbuffer.BufferClaim;
import io.aeron.logbuffer.FragmentHandler;
import io.aeron.logbuffer.Header;
import io.casement.tools.bench.Rig;
import java.nio.file.Path;
import java.util.concurrent.locks.LockSupport;
import org.agrona.BufferUtil;
import org.agrona.CloseHelper;
import org.agrona.DirectBuffer;
import org.agrona.MutableDirectBuffer;
import org.agrona.concurrent.SleepingMillisIdleStrategy;
import org.agrona.concurrent.UnsafeBuffer;
import org.jspecify.annotations.Nullable;

/** Aeron IPC: exclusive publications, images polled directly, and a driver that leaves the CPUs to them. */
final class AeronPipe extends Pipe {
    private static final int MTU = 65_504;

    private final @Nullable MediaDriver driver;
    private final Aeron aeron;
    private final ExclusivePublication publication;
    private final Image image;
    private final boolean inPlace;
    private final BufferClaim claim = new BufferClaim();
    private final UnsafeBuffer out;
    private final UnsafeBuffer in;
    private final FragmentHandler handler;

    AeronPipe(Rig rig, Path folder, int bytes, boolean inPlace) {
        super(rig, bytes);
        this.inPlace = inPlace;
        String directory = folder.resolve("aeron").toString();
        driver = rig.isDriver
                ? MediaDriver.launch(new MediaDriver.Context()
                        .aeronDirectoryName(directory)
                        .threadingMode(ThreadingMode.SHARED)
                        .sharedIdleStrategy(new SleepingMillisIdleStrategy(1))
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
        out = new UnsafeBuffer(BufferUtil.allocateDirectAligned(bytes, 64));
        in = new UnsafeBuffer(BufferUtil.allocateDirectAligned(bytes, 64));
        if (bytes > publication.maxPayloadLength()) {
            // Assembling it is the copy out.
            handler = new ImageFragmentAssembler(this::read, bytes, true);
        } else {
            handler = inPlace ? this::read : this::copyAndRead;
        }
    }

    static String version() {
        return "Aeron " + AeronVersion.VERSION;
    }

    @Override
    void send() {
        if (inPlace) {
            while (publication.tryClaim(bytes, claim) < 0) {
                rig.relax();
            }
            stamp(claim.buffer(), claim.offset());
            claim.commit();
        } else {
            stamp(out, 0);
            while (publication.offer(out, 0, bytes) < 0) {
                rig.relax();
            }
        }
    }

    @Override
    int poll(int limit) {
        return image.poll(handler, limit);
    }

    @Override
    public void close() {
        aeron.close();
        rig.meet();
        CloseHelper.close(driver);
    }

    private void stamp(MutableDirectBuffer buffer, int offset) {
        buffer.putLong(offset, ++sent);
        buffer.putLong(offset + bytes - Long.BYTES, sent);
    }

    private void read(DirectBuffer buffer, int offset, int length, Header header) {
        check(buffer.getLong(offset), buffer.getLong(offset + length - Long.BYTES));
    }

    private void copyAndRead(DirectBuffer buffer, int offset, int length, Header header) {
        in.putBytes(0, buffer, offset, length);
        read(in, 0, length, header);
    }
}
