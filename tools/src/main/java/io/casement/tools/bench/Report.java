package io.casement.tools.bench;

import io.casement.WaitMode;
import java.util.List;

/** A whole run. {@code cpus} is empty if the processes were not pinned. */
record Report(String java, WaitMode waitMode, List<Integer> cpus, List<Result> results) {}
