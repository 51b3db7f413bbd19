package io.casement.util;

import java.util.List;
import org.agrona.collections.Long2ObjectHashMap;
import org.jspecify.annotations.Nullable;

/** A chain for each tag that has items, found by hash, and one more under the tag -1. */
public final class TagIndex<T> {
    private final Long2ObjectHashMap<Chain<T>> byTag = new Long2ObjectHashMap<>();
    private final Chain<T> wildcard = new Chain<>();
    private final Pool<Chain<T>> chains = new Pool<>(Chain::new);

    public @Nullable T first(long tag) {
        if (tag < 0) {
            return wildcard.first();
        }
        Chain<T> chain = byTag.isEmpty() ? null : byTag.get(tag);
        return chain == null ? null : chain.first();
    }

    /** The chain for a tag, to which the caller must add. */
    public Chain<T> open(long tag) {
        Chain<T> chain = tag < 0 ? wildcard : byTag.get(tag);
        if (chain == null) {
            chain = chains.take();
            byTag.put(tag, chain);
        }
        return chain;
    }

    /** Removes a node that is in this index under this tag. */
    public void remove(long tag, Chain.Node<T> node) {
        Chain<T> chain = node.chain();
        node.unlink();
        if (tag >= 0 && chain.isEmpty()) {
            byTag.remove(tag);
            chains.give(chain);
        }
    }

    /** A copy of every chain's items. */
    public List<T> toList() {
        List<T> items = wildcard.toList();
        byTag.values().forEach(chain -> items.addAll(chain.toList()));
        return items;
    }
}
