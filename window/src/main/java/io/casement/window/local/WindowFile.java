package io.casement.window.local;

import static java.util.Objects.requireNonNull;

import io.casement.shm.domain.Domain;
import io.casement.shm.domain.Draft;
import io.casement.shm.domain.HeldFiles;
import io.casement.shm.domain.Residence;
import io.casement.shm.memory.CorruptFileException;
import io.casement.shm.memory.Mapping;
import io.casement.shm.memory.Word;
import io.casement.shm.os.OpenFile;
import io.casement.shm.wait.Deadline;
import java.lang.System.Logger.Level;
import java.nio.file.Path;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.agrona.CloseHelper;
import org.jspecify.annotations.Nullable;

/** One origin's hold on a window's file: its mapping and its slot. Any thread may close it. */
public final class WindowFile implements AutoCloseable {
    private static final long PATIENCE_NANOS = TimeUnit.SECONDS.toNanos(5);
    private static final long RETRY_NANOS = TimeUnit.MICROSECONDS.toNanos(200);

    final Mapping memory;
    final long size;
    final int slot;

    private final OpenFile holder;
    private final OpenFile probe;

    private interface SlotChoice {
        /** Holds a slot and gives its number, or gives -1. */
        int take(Mapping memory, OpenFile holder, OpenFile probe);
    }

    private WindowFile(Mapping memory, long size, int slot, OpenFile holder, OpenFile probe) {
        this.memory = memory;
        this.size = size;
        this.slot = slot;
        this.holder = holder;
        this.probe = probe;
    }

    public static WindowFile create(Residence owner, String name, long size) {
        Domain domain = owner.domain();
        long incarnation = owner.file().incarnation();
        String fileName = WindowLayout.fileName(owner.file().name(), name);
        Path path = domain.resolve(fileName);
        long length = WindowLayout.fileLength(size);
        HeldFiles.removeIfUnheld(path);
        try (Draft draft = new Draft(domain, incarnation, fileName, WindowLayout.FORMAT, length, length)) {
            draft.memory().putLong(WindowLayout.SIZE, size);
            draft.memory().putLong(WindowLayout.OWNER, incarnation);
            long deadline = Deadline.afterNanos(PATIENCE_NANOS);
            while (!draft.publish()) {
                if (!retire(path)) {
                    pause(path, deadline);
                }
            }
            OpenFile probe = requireNonNull(OpenFile.open(path));
            return new WindowFile(draft.memory(), size, WindowLayout.OWNER_SLOT, draft.takeHolder(), probe);
        }
    }

    /** Gives null unless that life of the owner has such a window open. */
    public static @Nullable WindowFile attach(Domain domain, String owner, long incarnation, String name) {
        return join(domain.resolve(WindowLayout.fileName(owner, name)), (memory, holder, probe) -> {
            if (memory.getLongVolatile(WindowLayout.OWNER) != incarnation || !isOwned(probe)) {
                return -1;
            }
            int slot = takeSlot(holder);
            // Asked again now that this origin holds the file: nobody can have found it unheld in between.
            return isOwned(probe) ? slot : -1;
        });
    }

    /** Becomes the owner of whatever window has this name, or gives null if there is none. */
    public static @Nullable WindowFile recover(Residence owner, String name) {
        Path path = owner.domain().resolve(WindowLayout.fileName(owner.file().name(), name));
        long deadline = Deadline.afterNanos(PATIENCE_NANOS);
        while (true) {
            try (OpenFile naming = OpenFile.open(path)) {
                if (naming == null) {
                    return null;
                }
                // With the right to the name, the last holder cannot remove the file while this takes the owner's slot.
                WindowFile file =
                        HeldFiles.tryLockName(naming) ? join(path, (_, holder, _) -> takeOwnersSlot(holder)) : null;
                if (file != null && file.isReplaced()) {
                    // An earlier life died in the middle of replacing it.
                    OpenFile.remove(path);
                    file.close();
                    return null;
                }
                if (file != null) {
                    file.memory.putLongRelease(WindowLayout.OWNER, owner.file().incarnation());
                    return file;
                }
            }
            pause(path, deadline);
        }
    }

    static long sizeOf(Mapping memory) {
        long size = memory.getLong(WindowLayout.SIZE);
        if (size < 0 || size > memory.length() || WindowLayout.fileLength(size) > memory.length()) {
            throw new CorruptFileException(memory, "it has " + memory.length() + " bytes, for data of " + size);
        }
        return size;
    }

    /** Asks the kernel whether a slot has a live origin. */
    boolean isHeld(int otherSlot) {
        return HeldFiles.isHeldBy(probe, otherSlot);
    }

    Word replacedFlag() {
        return new Word(memory, WindowLayout.REPLACED);
    }

    private boolean isReplaced() {
        return memory.getLongVolatile(WindowLayout.REPLACED) != 0;
    }

    @Override
    public void close() {
        // The memory goes first, so that nothing from this origin lands after others have seen it leave.
        CloseHelper.closeAll(memory, holder, probe, () -> HeldFiles.removeIfUnheld(probe.path()));
    }

    /** Takes a slot last of all, because until its new origin clears it a slot speaks for its dead one. */
    private static @Nullable WindowFile join(Path path, SlotChoice choice) {
        OpenFile probe = OpenFile.open(path);
        OpenFile holder = null;
        Mapping memory = null;
        int slot = -1;
        try {
            holder = OpenFile.open(path);
            if (probe == null || holder == null || !holder.isSameFile(probe)) {
                return null;
            }
            memory = WindowLayout.FORMAT.map(probe, false);
            long size = sizeOf(memory);
            slot = choice.take(memory, holder, probe);
            return slot < 0 ? null : new WindowFile(memory, size, slot, holder, probe);
        } finally {
            if (slot < 0) {
                CloseHelper.closeAll(memory, holder, probe);
            }
        }
    }

    private static boolean isOwned(OpenFile probe) {
        return HeldFiles.isHeldBy(probe, WindowLayout.OWNER_SLOT);
    }

    private static int takeOwnersSlot(OpenFile holder) {
        return HeldFiles.tryHold(holder, WindowLayout.OWNER_SLOT) ? WindowLayout.OWNER_SLOT : -1;
    }

    private static int takeSlot(OpenFile holder) {
        for (int slot = WindowLayout.OWNER_SLOT + 1; slot < WindowLayout.SLOTS; slot++) {
            if (HeldFiles.tryHold(holder, slot)) {
                return slot;
            }
        }
        throw new IllegalStateException("Cannot attach to " + holder.path() + ": it has " + (WindowLayout.SLOTS - 1)
                + " attachments, which is the limit. Close those that are not needed");
    }

    /** Tells an old window's origins that it has been replaced, and frees its name. False if another has the name. */
    private static boolean retire(Path path) {
        try (OpenFile old = OpenFile.open(path)) {
            if (old == null || !HeldFiles.tryLockName(old)) {
                return false;
            }
            try (Mapping header = WindowLayout.FORMAT.map(old, false)) {
                header.getAndSetLong(WindowLayout.REPLACED, 1);
            } catch (CorruptFileException e) {
                System.getLogger("io.casement").log(Level.WARNING, "Replacing a window. " + e.getMessage());
            }
            OpenFile.remove(path);
            return true;
        }
    }

    private static void pause(Path path, long deadline) {
        if (Deadline.hasPassed(deadline)) {
            throw new IllegalStateException("Cannot take over " + path
                    + ": a process that began to remove it has stopped. Resume or end that process");
        }
        LockSupport.parkNanos(RETRY_NANOS);
    }
}
