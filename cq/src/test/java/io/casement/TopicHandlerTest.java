package io.casement;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.logging.Logger;
import org.junit.jupiter.api.Test;

class TopicHandlerTest {
    @Test
    void aHandlerThatCannotHearOfGapsIsWarnedOfItsFirst() {
        Logger logger = Logger.getLogger("io.casement");
        List<String> logged = new CopyOnWriteArrayList<>();
        TopicHandler lambda = _ -> {};

        logger.setFilter(entry -> !logged.add(entry.getLevel() + " " + entry.getMessage()));
        try {
            lambda.onGap(new Gap(new Position(1, 5), new Position(1, 9), 4));
            lambda.onGap(new Gap(new Position(1, 20), new Position(1, 30), 10));
        } finally {
            logger.setFilter(null);
        }

        assertThat(logged).singleElement().asString().contains("WARNING", ":5 to ", ":9.", "TopicHandler.onGap");
    }
}
