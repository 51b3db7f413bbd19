package io.casement.shm.domain;

import io.casement.shm.os.Diagnostics;
import io.casement.shm.os.OpenFile;
import java.io.UncheckedIOException;
import java.lang.System.Logger.Level;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Removes the files of a domain that no live process needs. It may run concurrently with any other use.
 *
 * <p>A sweep inspects every file. So that an endpoint opens and closes as fast in a large domain as in a small one, it
 * removes its own files directly, and sweeps a large domain only on evidence of a death, or rarely by chance.
 */
public final class Sweeper {
    /** A domain with fewer files than this is small. */
    private static final int SAMPLE_FILES = 64;

    /** The chance of a sweep is this over the folder's size, which on a tmpfs is 20 bytes for each file. */
    private static final long CHANCE_BYTES = 16 * 20;

    private final Domain domain;
    private final Set<Long> alive = new HashSet<>();
    private final Set<Long> linked = new HashSet<>();
    /** The files that would be removed, in a dry run. Otherwise null. */
    private final @Nullable List<Path> found;

    private final Consumer<UncheckedIOException> onFailure;
    private boolean allEndpointsRead = true;

    private Sweeper(Domain domain, @Nullable List<Path> found, Consumer<UncheckedIOException> onFailure) {
        this.domain = domain;
        this.found = found;
        this.onFailure = onFailure;
    }

    /** Sweeps, and returns a test for the incarnations that were certainly dead. */
    public static Predicate<Long> sweep(Domain domain) {
        return sweep(domain, e -> logFailure(domain, e));
    }

    /** Sweeps, and reports each file that cannot be inspected or removed. */
    public static Predicate<Long> sweep(Domain domain, Consumer<UncheckedIOException> onFailure) {
        Sweeper sweeper = new Sweeper(domain, null, onFailure);
        sweeper.run();
        return sweeper::isDead;
    }

    /** Sweeps, and removes the folder if that has emptied it. */
    public static void sweepOnLeaving(Domain domain) {
        sweep(domain);
        domain.removeIfEmpty();
    }

    /** Sweeps if the file of this endpoint name has no holder. Returns true if it did. */
    public static boolean sweepIfDead(Domain domain, String name) {
        try {
            if (!HeldFiles.isUnheld(domain.resolve(FileNames.endpoint(name)))) {
                return false;
            }
        } catch (UncheckedIOException e) {
            logFailure(domain, e);
            return false;
        }
        sweep(domain);
        return true;
    }

    /** Removes the heap of an endpoint that is dead or closing, unless it still has a link. */
    public static void removeHeapIfUnlinked(Domain domain, long owner) {
        if (Files.exists(domain.resolve(FileNames.heap(owner)))
                && LinkName.listFor(domain, owner).isEmpty()) {
            removeHeap(domain, owner);
        }
    }

    /** Removes a heap that no peer can need. */
    public static void removeHeap(Domain domain, long owner) {
        quietly(domain, () -> OpenFile.remove(domain.resolve(FileNames.heap(owner))));
    }

    /** {@code incarnation} is random, so it also decides the chance. */
    static void beforeOpening(Domain domain, String name, long incarnation) {
        if (!sweepIfDead(domain, name)
                && (incarnation % Math.max(domain.folderBytes(), 1) < CHANCE_BYTES || isSmallOrAbandoned(domain))) {
            sweep(domain);
        }
    }

    static void afterClosing(Domain domain, String name, long incarnation) {
        quietly(domain, () -> {
            OpenFile.remove(domain.resolve(FileNames.fifo(incarnation)));
            HeldFiles.removeIfUnheld(domain.resolve(FileNames.endpoint(name)));
        });
        if (isSmallOrAbandoned(domain)) {
            sweepOnLeaving(domain);
        }
    }

    /** Returns the files that a sweep would remove now, and reports each that cannot be inspected. */
    public static List<Path> findUnused(Domain domain, Consumer<UncheckedIOException> onFailure) {
        List<Path> found = new ArrayList<>();
        new Sweeper(domain, found, onFailure).run();
        return found;
    }

    /** A large domain counts as abandoned if the first endpoint or link in its listing is left over from the dead. */
    private static boolean isSmallOrAbandoned(Domain domain) {
        List<String> sample = domain.list(SAMPLE_FILES);
        if (sample.size() < SAMPLE_FILES) {
            return true;
        }
        try {
            for (String fileName : sample) {
                LinkName link = LinkName.parse(fileName);
                if (link != null) {
                    return isDeadPeerOf(domain, link, link.low()) && isDeadPeerOf(domain, link, link.high());
                } else if (fileName.endsWith(FileNames.ENDPOINT)) {
                    return HeldFiles.isUnheld(domain.resolve(fileName));
                }
            }
        } catch (UncheckedIOException e) {
            logFailure(domain, e);
        }
        return false;
    }

    private static boolean isDeadPeerOf(Domain domain, LinkName link, long side) {
        try (LinkFile file = LinkFile.open(domain, link, side);
                EndpointFile peer =
                        file == null ? null : EndpointFile.find(domain, file.peerName(), file.peerIncarnation())) {
            return file != null && peer == null;
        }
    }

    private static void quietly(Domain domain, Runnable removal) {
        try {
            removal.run();
        } catch (UncheckedIOException e) {
            logFailure(domain, e);
        }
    }

    private static void logFailure(Domain domain, UncheckedIOException cause) {
        Diagnostics.logger().log(Level.DEBUG, "Left a file of " + domain.name() + " in place", cause);
    }

    private void run() {
        // Listed before the live endpoints are found, because a file's creator is published before the file.
        Set<String> candidates = new HashSet<>(domain.list());
        visit(domain.list(), FileNames.ENDPOINT, this::countOrRemoveEndpoint);
        visit(candidates, FileNames.WINDOW, this::removeIfUnheld);
        visit(candidates, FileNames.TOPIC, this::removeIfUnheld);
        visit(candidates, FileNames.DRAFT, this::removeDraft);
        // Listed again after: by then a dead heap's owner has made every link that it ever will.
        visit(domain.list(), FileNames.LINK, name -> keepOrRemoveLink(name, candidates));
        visit(candidates, FileNames.HEAP, name -> removeIfOwnerDead(name, linked));
        visit(candidates, FileNames.FIFO, name -> removeIfOwnerDead(name, Set.of()));
    }

    private boolean isDead(long incarnation) {
        return allEndpointsRead && !alive.contains(incarnation);
    }

    private void visit(Collection<String> fileNames, String suffix, Consumer<String> action) {
        for (String fileName : fileNames) {
            try {
                if (fileName.endsWith(suffix)) {
                    action.accept(fileName);
                }
            } catch (UncheckedIOException e) {
                // An endpoint that cannot be read may be alive and own anything.
                allEndpointsRead &= !suffix.equals(FileNames.ENDPOINT);
                onFailure.accept(e);
            }
        }
    }

    /** An endpoint of another version is counted too, so that it keeps only its own files. */
    private void countOrRemoveEndpoint(String fileName) {
        EndpointFile.liveIncarnation(domain.resolve(fileName))
                .ifPresentOrElse(alive::add, () -> removeIfUnheld(fileName));
    }

    private void removeDraft(String fileName) {
        long owner = FileNames.owner(fileName);
        if (owner != 0 && isDead(owner)) {
            removeIfUnheld(fileName);
        }
    }

    private void keepOrRemoveLink(String fileName, Set<String> candidates) {
        LinkName link = LinkName.parse(fileName);
        if (link == null) {
            return;
        }
        if (isAbandoned(link) && candidates.contains(fileName)) {
            remove(fileName);
        } else {
            linked.add(link.low());
            linked.add(link.high());
        }
    }

    private boolean isAbandoned(LinkName link) {
        if (isDead(link.low()) == isDead(link.high())) {
            return isDead(link.low());
        }
        try (LinkFile file = LinkFile.open(domain, link, isDead(link.low()) ? link.high() : link.low())) {
            return file == null || file.isReleasedBy(file.own());
        } catch (UncheckedIOException unreadable) {
            return false;
        }
    }

    private void removeIfOwnerDead(String fileName, Set<Long> spared) {
        long owner = FileNames.owner(fileName);
        if (owner != 0 && isDead(owner) && !spared.contains(owner)) {
            remove(fileName);
        }
    }

    private void removeIfUnheld(String fileName) {
        Path path = domain.resolve(fileName);
        if (found == null) {
            HeldFiles.removeIfUnheld(path);
        } else if (HeldFiles.isUnheld(path)) {
            found.add(path);
        }
    }

    private void remove(String fileName) {
        if (found == null) {
            OpenFile.remove(domain.resolve(fileName));
        } else {
            found.add(domain.resolve(fileName));
        }
    }
}
