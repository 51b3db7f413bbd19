package io.casement.tools.bench;

import java.util.List;
import io.casement.WaitMode;

/** A whole run. {@code cpus} is empty if the processes were not pinned. */
record Report(String java, WaitMode waitMode, List<Integer> cpus, List<Result> results) {}
