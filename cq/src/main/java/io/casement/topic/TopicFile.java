package io.casement.topic;

import static java.util.Objects.requireNonNull;

import io.casement.shm.domain.Domain;
import io.casement.shm.domain.Draft;
import io.casement.shm.domain.HeldFiles;
import io.casement.shm.domain.Residence;
import io.casement.shm.domain.Sweeper;
import io.casement.shm.log.LogLayout;
import io.casement.shm.log.LogWriter;
import io.casement.shm.memory.CorruptFileException;
import io.casement.shm.memory.Mapping;
import io.casement.shm.os.OpenFile;
import io.casement.shm.wait.Deadline;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.agrona.CloseHelper;
import org.jspecify.annotations.Nullable;

/** One hold on a topic's file: its mapping and its slot. Any thread may close it. */
final class TopicFile implements AutoCloseable {
    private static final long PATIENCE_NANOS = TimeUnit.SECONDS.toNanos(5);
    private static final long RETRY_NANOS = TimeUnit.MICROSECONDS.toNanos(200);

    final String topic;
    final Mapping memory;
    final long capacity;
    final int slot;

    private final OpenFile holder;
    private final OpenFile probe;

    private TopicFile(String topic, Mapping memory, long capacity, int slot, OpenFile holder, OpenFile probe) {
        this.topic = topic;
        this.memory = memory;
        this.capacity = capacity;
        this.slot = slot;
        this.holder = holder;
        this.probe = probe;
    }

    /**
     * Makes the file with {@code incarnation}'s first mark in it, or takes over the one that subscribers still hold.
     */
    static TopicFile forPublisher(Residence self, String topic, long capacity, long incarnation) {
        Path path = pathOf(self.domain(), topic);
        long deadline = Deadline.afterNanos(PATIENCE_NANOS);
        while (true) {
            HeldFiles.removeIfUnheld(path);
            TopicFile file = Files.exists(path) ? join(topic, path, true) : create(self, topic, capacity, incarnation);
            if (file != null) {
                return file;
            }
            pause(path, deadline);
        }
    }

    /** Gives null if there is no such topic just now. */
    static @Nullable TopicFile forSubscriber(Domain domain, String topic) {
        Path path = pathOf(domain, topic);
        HeldFiles.removeIfUnheld(path);
        return join(topic, path, false);
    }

    static long capacityOf(Mapping memory) {
        long capacity = memory.getLong(LogLayout.CAPACITY);
        if (!LogLayout.isValidCapacity(capacity) || LogLayout.fileLength(capacity) > memory.length()) {
            throw new CorruptFileException(memory, "it has " + memory.length() + " bytes, for a log of " + capacity);
        }
        return capacity;
    }

    /** Another mapping of all but the log. */
    Mapping mapHeader() {
        return Mapping.ofFile(probe, memory.name(), LogLayout.fileLength(0), false);
    }

    /** Asks the kernel whether a slot has a live holder. */
    boolean isHeld(int otherSlot) {
        return HeldFiles.isHeldBy(probe, otherSlot);
    }

    @Override
    public void close() {
        // The memory goes first, so that nothing from this holder lands after others have seen it leave.
        CloseHelper.closeAll(memory, holder, probe, () -> HeldFiles.removeIfUnheld(probe.path()));
    }

    private static @Nullable TopicFile create(Residence self, String topic, long capacity, long incarnation) {
        long length = LogLayout.fileLength(capacity);
        String fileName = topic + Sweeper.TOPIC_SUFFIX;
        try (Draft draft =
                new Draft(self.domain(), self.file().incarnation(), fileName, LogLayout.FORMAT, length, length)) {
            Mapping memory = draft.memory();
            memory.putLong(LogLayout.CAPACITY, capacity);
            memory.putLong(LogLayout.PUBLISHER, incarnation);
            new LogWriter(memory, capacity, 0, 0).tryMark(incarnation, 0, 0);
            if (!draft.publish()) {
                return null;
            }
            OpenFile probe = requireNonNull(OpenFile.open(self.domain().resolve(fileName)));
            return new TopicFile(topic, memory, capacity, LogLayout.PUBLISHER_SLOT, draft.takeHolder(), probe);
        }
    }

    private static @Nullable TopicFile join(String topic, Path path, boolean asPublisher) {
        OpenFile probe = OpenFile.open(path);
        OpenFile holder = null;
        Mapping memory = null;
        TopicFile file = null;
        try {
            holder = OpenFile.open(path);
            if (probe == null || holder == null || !holder.isSameFile(probe)) {
                return null;
            }
            memory = LogLayout.FORMAT.map(probe, true);
            long capacity = capacityOf(memory);
            int slot = asPublisher ? takePublishersSlot(topic, holder, memory) : takeSlot(topic, holder);
            file = HeldFiles.keepsItsName(probe) ? new TopicFile(topic, memory, capacity, slot, holder, probe) : null;
            return file;
        } finally {
            if (file == null) {
                CloseHelper.closeAll(memory, holder, probe);
            }
        }
    }

    private static int takePublishersSlot(String topic, OpenFile holder, Mapping memory) {
        if (!HeldFiles.tryHold(holder, LogLayout.PUBLISHER_SLOT)) {
            throw new IllegalStateException("The topic " + topic + " is taken: it is published by "
                    + Slots.nameOf(memory, LogLayout.PUBLISHER_SLOT)
                    + ". Close that publisher, or choose another name");
        }
        return LogLayout.PUBLISHER_SLOT;
    }

    private static int takeSlot(String topic, OpenFile holder) {
        for (int slot = LogLayout.PUBLISHER_SLOT + 1; slot < LogLayout.SLOTS; slot++) {
            if (HeldFiles.tryHold(holder, slot)) {
                return slot;
            }
        }
        throw new IllegalStateException("Cannot subscribe to " + topic + ": it has " + (LogLayout.SLOTS - 1)
                + " subscribers, which is the limit. Close those that are not needed");
    }

    private static Path pathOf(Domain domain, String topic) {
        return domain.resolve(topic + Sweeper.TOPIC_SUFFIX);
    }

    private static void pause(Path path, long deadline) {
        if (Deadline.hasPassed(deadline)) {
            throw new IllegalStateException("Cannot take over " + path
                    + ": a process that began to remove it has stopped. Resume or end that process");
        }
        LockSupport.parkNanos(RETRY_NANOS);
    }
}
