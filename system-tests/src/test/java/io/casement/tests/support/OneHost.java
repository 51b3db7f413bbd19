package io.casement.tests.support;

import org.junit.jupiter.api.AfterEach;

/** Tests of what is particular to shared memory. */
public abstract class OneHost {
    protected final Sandbox box = new Sandbox(Carrier.SHARED_MEMORY);

    @AfterEach
    void closeSandbox() {
        box.close();
    }
}
