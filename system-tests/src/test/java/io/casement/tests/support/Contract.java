package io.casement.tests.support;

import org.agrona.CloseHelper;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

/** Tests of behaviour that must be the same over every {@link Carrier}. They use the public API alone. */
@ParameterizedClass
@EnumSource(Carrier.class)
public abstract class Contract {
    @Parameter
    protected Carrier carrier;

    protected Sandbox box;

    @BeforeEach
    void openSandbox() {
        box = new Sandbox(carrier);
    }

    @AfterEach
    void closeSandbox() {
        CloseHelper.close(box);
    }
}
