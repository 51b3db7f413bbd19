/* The work that an endpoint does inside its calls, and the one loop in which they all wait. */
#pragma once

#include "clock.h"
#include "endpoint.h"

enum { CS_REVIEW_MILLIS = 40 };

/* Reads a link's status and control words, and writes what it can. Returns true if there was anything to do. */
bool cs_serve(casement_endpoint *endpoint, cs_link *link);

/* Takes up new links and serves them all. Every 40 ms it also looks for deaths. It leaves most frames unread. */
bool cs_progress(casement_endpoint *endpoint);

void cs_progress_if_due(casement_endpoint *endpoint);

/* For calls that need not wait, so that a busy endpoint does its other work too. */
static inline void cs_progress_now_and_then(casement_endpoint *endpoint) {
    if (--endpoint->calls_to_skip < 0) {
        cs_progress_if_due(endpoint);
    }
}

/* Returns true at most once in 40 ms for one `next`, which starts at 0. */
bool cs_is_due(int64_t *next);

/*
 * A wait is a loop that tests its condition and then calls cs_wait_step. Once the wait is drowsy, the loop must ask
 * for a wake-up before each test, unless links alone can change the condition.
 */
typedef struct {
    casement_endpoint *endpoint;
    int64_t timeout;
    int max_sleep_millis; /* Less than the usual, if nobody would wake it. */
    bool has_worked;      /* The loop sets it when it has got further, which puts off sleep. */
    bool holds_back;      /* Leaves the frames of a peer that is held back in its ring. */
    bool is_drowsy;
    bool has_slept;
    uint32_t turns;
    int64_t start;
    int64_t last_work;
    int64_t next_question;
} cs_wait;

static inline cs_wait cs_wait_begin(casement_endpoint *endpoint, int64_t timeout) {
    return (cs_wait){.endpoint = endpoint, .timeout = timeout, .max_sleep_millis = CS_REVIEW_MILLIS};
}

/* `awaited` and `name` finish the sentence "Timed out waiting for". */
casement_status cs_wait_step(cs_wait *wait, const char *awaited, const char *name);

void cs_wait_rouse(cs_wait *wait);

/* Returns `status`. */
static inline casement_status cs_wait_end(cs_wait *wait, casement_status status) {
    if (wait->is_drowsy) {
        cs_wait_rouse(wait);
    }
    return status;
}
