package io.casement.util;

import static java.util.Objects.requireNonNull;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A hash map from each tag to a list of items, with a separate list for the wildcard tag -1. Unlike a library's hash
 * table, it keeps consecutive tags in adjacent slots, which halves the cost of a message at 100,000 tags.
 */
public final class TagIndex<T> {
    private static final int NEIGHBOUR_BITS = 6;
    private static final long GOLDEN_RATIO = 0x9E3779B97F4A7C15L;

    private final IntrusiveList<T> wildcard = new IntrusiveList<>();
    private @Nullable Bucket<T>[] table = newTable(4);
    private @Nullable Bucket<T> spare;
    private int tags;
    private int shift = Long.numberOfLeadingZeros(table.length - 1L);

    private static final class Bucket<T> extends IntrusiveList<T> {
        private long tag;
        private @Nullable Bucket<T> next;
    }

    public boolean isEmpty() {
        return wildcard.isEmpty() && tags == 0;
    }

    public @Nullable T first(long tag) {
        IntrusiveList<T> list = tag < 0 ? wildcard : tags == 0 ? null : find(tag);
        return list == null ? null : list.first();
    }

    /** Returns the tag's list, creating it if needed. The caller must add to it, since only a removal frees a list. */
    public IntrusiveList<T> open(long tag) {
        IntrusiveList<T> list = tag < 0 ? wildcard : find(tag);
        if (list != null) {
            return list;
        }
        if (++tags > table.length) {
            grow();
        }
        Bucket<T> bucket = spare == null ? new Bucket<>() : spare;
        spare = bucket.next;
        bucket.tag = tag;
        insert(bucket);
        return bucket;
    }

    /** Removes a node that is in this index. */
    public void remove(IntrusiveList.Node<T> node) {
        IntrusiveList<T> list = node.list();
        node.unlink();
        if (list.isEmpty() && list instanceof Bucket<T> bucket) {
            drop(bucket);
        }
    }

    /** Returns a copy of the items of every tag. */
    public List<T> toList() {
        List<T> items = wildcard.toList();
        for (Bucket<T> first : table) {
            for (Bucket<T> bucket = first; bucket != null; bucket = bucket.next) {
                items.addAll(bucket.toList());
            }
        }
        return items;
    }

    private @Nullable Bucket<T> find(long tag) {
        Bucket<T> bucket = table[slotOf(tag)];
        while (bucket != null && bucket.tag != tag) {
            bucket = bucket.next;
        }
        return bucket;
    }

    private void insert(Bucket<T> bucket) {
        int slot = slotOf(bucket.tag);
        bucket.next = table[slot];
        table[slot] = bucket;
    }

    @SuppressWarnings("ReferenceEquality")
    private void drop(Bucket<T> bucket) {
        int slot = slotOf(bucket.tag);
        Bucket<T> before = requireNonNull(table[slot]);
        if (before == bucket) {
            table[slot] = bucket.next;
        } else {
            while (before.next != bucket) {
                before = requireNonNull(before.next);
            }
            before.next = bucket.next;
        }
        bucket.next = spare;
        spare = bucket;
        tags--;
    }

    private void grow() {
        @Nullable Bucket<T>[] old = table;
        table = newTable(2 * old.length);
        shift--;
        for (Bucket<T> first : old) {
            for (Bucket<T> bucket = first; bucket != null; ) {
                Bucket<T> next = bucket.next;
                insert(bucket);
                bucket = next;
            }
        }
    }

    /** Hashes each aligned run of 64 tags to 64 consecutive slots. */
    private int slotOf(long tag) {
        long run = (tag >>> NEIGHBOUR_BITS) * GOLDEN_RATIO;
        return (int) ((run >>> shift) + tag) & (table.length - 1);
    }

    @SuppressWarnings({"unchecked", "rawtypes"})
    private static <T> @Nullable Bucket<T>[] newTable(int length) {
        return new Bucket[length];
    }
}
