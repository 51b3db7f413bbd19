package io.casement.engine;

import static java.util.Objects.requireNonNull;

import io.casement.util.Chain;

/** Work other than reading frames. Whoever causes some schedules its task, so a call that has none pays one test. */
abstract class Task {
    private final Chain.Node<Task> node = new Chain.Node<>(this);

    /** Does up to about {@code budget} frames' worth, and gives the amount. */
    abstract int doWork(int budget);

    /** Whether it must run again, even if nothing schedules it. */
    abstract boolean hasWork();

    /** The tasks of an endpoint that have work, in turn. */
    static final class Queue extends Chain<Task> {

        void schedule(Task task) {
            if (!task.node.isLinked()) {
                add(task.node);
            }
        }

        /** Runs each once, or until the budget is spent. One that was cut short goes last next time. */
        int run(int budget) {
            int work = 0;
            for (int turns = size(); turns > 0 && work < budget; turns--) {
                Task task = requireNonNull(first());
                task.node.unlink();
                try {
                    work += task.doWork(budget - work);
                } finally {
                    if (task.hasWork()) {
                        schedule(task);
                    }
                }
            }
            return work;
        }
    }
}
