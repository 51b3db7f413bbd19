package io.casement.util;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.List;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/** A doubly linked list whose items bring their own nodes, so that adding and removing allocate nothing. */
public class Chain<T> {
    private @Nullable Node<T> first;
    private @Nullable Node<T> last;
    private int size;

    /** An item's place in at most one chain at a time. */
    public static final class Node<T> {
        private final T item;
        private @Nullable Chain<T> chain;
        private @Nullable Node<T> previous;
        private @Nullable Node<T> next;

        public Node(T item) {
            this.item = item;
        }

        public boolean isLinked() {
            return chain != null;
        }

        public @Nullable T nextItem() {
            return next == null ? null : next.item;
        }

        /** The chain that this node is in. */
        public Chain<T> chain() {
            return requireNonNull(chain);
        }

        /** Does nothing if the node is in no chain. */
        public void unlink() {
            if (chain != null) {
                chain.join(previous, next);
                chain.size--;
                chain = null;
                previous = null;
                next = null;
            }
        }
    }

    public boolean isEmpty() {
        return size == 0;
    }

    public int size() {
        return size;
    }

    public @Nullable T first() {
        return first == null ? null : first.item;
    }

    public void add(Node<T> node) {
        insertAfter(last, node);
    }

    /** Adds a node to a chain that is sorted by {@code order}. Quick when it belongs at or near the end. */
    public void addInOrder(Node<T> node, ToLongFunction<T> order) {
        Node<T> before = last;
        while (before != null && order.applyAsLong(before.item) > order.applyAsLong(node.item)) {
            before = before.previous;
        }
        insertAfter(before, node);
    }

    /** Puts a node in the place of one that is in this chain. */
    public void replace(Node<T> old, Node<T> node) {
        insertAfter(old, node);
        old.unlink();
    }

    /** A copy, for rare walks that change the chain. */
    public List<T> toList() {
        List<T> items = new ArrayList<>(size);
        for (Node<T> node = first; node != null; node = node.next) {
            items.add(node.item);
        }
        return items;
    }

    private void insertAfter(@Nullable Node<T> before, Node<T> node) {
        assert node.chain == null;
        Node<T> after = before == null ? first : before.next;
        join(before, node);
        join(node, after);
        node.chain = this;
        size++;
    }

    private void join(@Nullable Node<T> left, @Nullable Node<T> right) {
        if (left == null) {
            first = right;
        } else {
            left.next = right;
        }
        if (right == null) {
            last = left;
        } else {
            right.previous = left;
        }
    }
}
