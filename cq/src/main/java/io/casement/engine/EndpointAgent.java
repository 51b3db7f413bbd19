package io.casement.engine;

import static java.util.Objects.requireNonNull;

import io.casement.Completion;
import io.casement.MessageHandler;
import java.util.function.Consumer;
import org.agrona.concurrent.Agent;
import org.agrona.concurrent.AgentTerminationException;

/** An endpoint as a step of an Agrona duty cycle. */
final class EndpointAgent implements Agent {
    private final LocalEndpoint endpoint;
    private final Engine engine;
    private final MessageHandler messages;
    private final Consumer<Completion> completions;

    EndpointAgent(LocalEndpoint endpoint, MessageHandler messages, Consumer<Completion> completions) {
        this.endpoint = endpoint;
        this.messages = requireNonNull(messages);
        this.completions = requireNonNull(completions);
        engine = endpoint.engine;
    }

    // All work is counted, or an idle strategy would sleep between the chunks of a large message.
    @Override
    public int doWork() {
        try (var _ = engine.guard.enter()) {
            if (engine.isClosed()) {
                throw new AgentTerminationException(engine.closedException().getMessage());
            }
            long before = engine.workDone();
            int work = endpoint.poll(messages) + (int) (engine.workDone() - before);
            return engine.isClosed()
                    ? work
                    : work + engine.requests.collectReady(completions, engine.settings.reclaimLimit());
        }
    }

    @Override
    public void onClose() {
        endpoint.close();
    }

    @Override
    public String roleName() {
        return "casement-" + endpoint.name();
    }
}
