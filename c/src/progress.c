#include "progress.h"

#include "counters.h"
#include "outbound.h"
#include "sweep.h"

#include <errno.h>
#include <sched.h>
#include <unistd.h>

enum { MILLI = 1000000, SPIN_TURNS = 64, SPIN_NANOS = 20000, YIELD_NANOS = 200000, CENSUS_NANOS = 1000 * MILLI };

enum { BURST_READINGS = 256, CALLS_PER_READING = 16 };

bool cs_is_due(int64_t *next) {
    int64_t now = cs_now(CLOCK_MONOTONIC_COARSE);
    bool is_due = now >= *next;
    *next = is_due ? now + (int64_t)CS_REVIEW_MILLIS * MILLI : *next;
    return is_due;
}

static void on_control(casement_endpoint *endpoint, cs_link *link, int32_t type, int64_t word) {
    if (type == FRAMES_CTS) {
        cs_on_clear_to_send(link, word);
    } else if (type == FRAMES_FIN) {
        cs_on_finished(link, word);
    } else if (type == FRAMES_WITHDRAWN) {
        cs_discard_all(&endpoint->inbox, link, CS_WITHDRAWN_MESSAGES);
    } else if (type == FRAMES_CREDIT || type == FRAMES_CREDIT + FRAMES_LIBRARY_CLASS) {
        cs_on_credit(link, type - FRAMES_CREDIT, word);
    } else {
        cs_link_end(link, "it sent a control word that is not valid");
    }
}

static bool read_control(casement_endpoint *endpoint, cs_link *link) {
    int32_t type = 0;
    int64_t word = 0;
    for (int count = 0; count < LINK_COMPLETION_CAPACITY / CS_CONTROL_BYTES; count++) {
        int32_t length = cs_control_read(&link->control_in, &type, &word);
        if (length <= 0) {
            return count > 0;
        }
        on_control(endpoint, link, length == CS_CONTROL_BYTES ? type : 0, word);
    }
    return true;
}

bool cs_serve(casement_endpoint *endpoint, cs_link *link) {
    if (link->is_ended) {
        return false;
    }
    if (link->is_drained || (cs_load(link->peer_status) & LINK_OPEN) == 0) {
        link->is_ended = true;
        cs_add(endpoint->self.file.bytes + ENDPOINT_LINKS, -1);
        cs_count_end(endpoint, link);
        cs_withdraw_all(link);
        cs_discard_all(&endpoint->inbox, link, CS_LARGE_MESSAGES);
        return true;
    }
    if (link->unsent_count > 0) {
        cs_link_flush_control(link);
    }
    int work = read_control(endpoint, link);
    work += cs_flush(link);
    if (link->writer.wants_room && cs_ring_next_record(&link->writer) == link->writer.records) {
        // The reader has to pass the padding before there can be room.
        cs_link_ring_if_quiet(link);
    }
    return work > 0;
}

static bool absorb_all(casement_endpoint *endpoint, bool holds_back) {
    bool has_worked = false;
    for (int64_t place = 0; place < endpoint->places; place++) {
        cs_link *link = endpoint->links[place];
        has_worked |= link != NULL && !(holds_back && cs_is_held_back(link)) && cs_absorb(&endpoint->inbox, link);
    }
    return has_worked;
}

/* Sleeps until the FIFO has a byte or a peer's has closed. Returns as poll does. */
static int watch(casement_endpoint *endpoint, int millis) {
    struct pollfd *watched = endpoint->watched;
    watched[0] = (struct pollfd){.fd = endpoint->fifo, .events = POLLIN};
    for (int64_t place = 0; place < endpoint->places; place++) {
        watched[1 + place] = (struct pollfd){.fd = endpoint->links[place] ? endpoint->links[place]->death_hint : -1};
    }
    int count = poll(watched, (nfds_t)endpoint->places + 1, millis);
    char bytes[256];
    // A mere look leaves the byte, which may be a wake-up for the sleep that follows.
    if (count > 0 && millis > 0 && watched[0].revents != 0) {
        (void)!read(endpoint->fifo, bytes, sizeof bytes);
    }
    for (int64_t place = 0; place < endpoint->places && count > 0; place++) {
        cs_link *link = endpoint->links[place];
        if (link != NULL && watched[1 + place].revents != 0) {
            // The lock may outlast the hint by a moment. With no hint, it is tested at every review.
            close(link->death_hint);
            link->death_hint = -1;
            endpoint->next_review = 0;
        }
    }
    return count;
}

static bool is_spent(const cs_link *link) {
    return link->is_ended && link->is_drained && link->users == 0 && link->claimed_length < 0 &&
           link->receiving[FRAMES_USER_CLASS].messages + link->receiving[FRAMES_LIBRARY_CLASS].messages == 0;
}

/* Returns true if the link's peer has left files to clear up. */
static bool review_link(casement_endpoint *endpoint, cs_link *link, bool is_census) {
    bool is_suspect = link->death_hint < 0 || is_census;
    bool has_died = !link->is_ended && is_suspect && !cs_link_check_alive(link);
    if (link->is_ended) {
        cs_absorb(&endpoint->inbox, link);
    } else if (is_census && link->claimed_length < 0 && cs_ring_shrink_if_idle(&link->writer)) {
        cs_link_ring_if_quiet(link);
    }
    if (!is_spent(link)) {
        return has_died;
    }
    bool has_gone = !cs_link_check_alive(link) || cs_contact_is_closing(&link->contact);
    cs_remove_link(endpoint, link);
    return has_gone;
}

/* Returns true if it may have changed what a wait is for. */
static bool review(casement_endpoint *endpoint) {
    int64_t changes = endpoint->inbox.changes;
    bool is_census = endpoint->next_review >= endpoint->next_census;
    endpoint->next_census = is_census ? endpoint->next_review + CENSUS_NANOS : endpoint->next_census;
    // A peer may have been killed between publishing a link and signalling it.
    if (endpoint->must_list || is_census) {
        cs_take_up_links(endpoint);
    }
    watch(endpoint, 0);
    bool must_sweep = false;
    for (int64_t place = 0; place < endpoint->places; place++) {
        must_sweep |= endpoint->links[place] != NULL && review_link(endpoint, endpoint->links[place], is_census);
    }
    if (must_sweep) {
        cs_sweep(&endpoint->domain);
    }
    cs_publish_counters(endpoint);
    return must_sweep || changes != endpoint->inbox.changes;
}

bool cs_progress(casement_endpoint *endpoint) {
    bool has_worked = atomic_load(cs_word32(endpoint->self.file.bytes + ENDPOINT_SIGNALS)) != endpoint->signals_seen;
    if (has_worked) {
        cs_take_up_links(endpoint);
    }
    for (int64_t place = 0; place < endpoint->places; place++) {
        has_worked |= endpoint->links[place] != NULL && cs_serve(endpoint, endpoint->links[place]);
    }
    if (cs_is_due(&endpoint->next_review)) {
        has_worked |= review(endpoint);
    }
    return has_worked;
}

/* Reading the clock is a large part of a short call, so a burst reads it only now and then. */
void cs_progress_if_due(casement_endpoint *endpoint) {
    int64_t now = cs_now(CLOCK_MONOTONIC_COARSE);
    endpoint->readings_of_tick = now == endpoint->tick ? endpoint->readings_of_tick + 1 : 0;
    endpoint->tick = now;
    endpoint->calls_to_skip = endpoint->readings_of_tick < BURST_READINGS ? 0 : CALLS_PER_READING - 1;
    if (now >= endpoint->next_review) {
        cs_progress(endpoint);
    }
}

void casement_progress(casement_endpoint *endpoint) {
    CS_GUARD_OR(endpoint, )
    cs_progress(endpoint);
    absorb_all(endpoint, false);
}

static void set_quiet(casement_endpoint *endpoint, bool is_quiet) {
    for (int64_t place = 0; place < endpoint->places; place++) {
        cs_link *link = endpoint->links[place];
        if (link != NULL && ((cs_load(link->own_status) & LINK_QUIET) != 0) != is_quiet) {
            is_quiet ? cs_set(link->own_status, LINK_QUIET) : cs_clear(link->own_status, LINK_QUIET);
        }
    }
    atomic_exchange(cs_word32(endpoint->self.file.bytes + ENDPOINT_SLEEPING), is_quiet ? CS_ON_FIFO : CS_AWAKE);
    cs_swap(endpoint->self.file.bytes + ENDPOINT_DOORBELL, 0);
}

void cs_wait_rouse(cs_wait *wait) {
    set_quiet(wait->endpoint, false);
    wait->is_drowsy = false;
    wait->has_slept = false;
}

/* Writers look for a sleeper with no fence, and can just miss one. So the sleep after each request is short. */
static bool sleep_until_signalled(cs_wait *wait, int64_t nanos_left) {
    int result = 0;
    if (wait->is_drowsy) {
        int millis = (int)cs_min(wait->has_slept ? wait->max_sleep_millis : 1, nanos_left / MILLI + 1);
        result = watch(wait->endpoint, millis);
        wait->has_slept = result == 0;
    }
    bool is_signalled = result < 0 && errno == EINTR;
    wait->is_drowsy = true;
    set_quiet(wait->endpoint, true);
    return is_signalled;
}

static bool is_interrupted(cs_wait *wait, bool is_signalled) {
    const casement_settings *settings = &wait->endpoint->settings;
    if (settings->is_interrupted == NULL) {
        return is_signalled;
    }
    bool is_first = wait->next_question == 0;
    bool is_due = cs_is_due(&wait->next_question) && !is_first;
    return (is_signalled || is_due) && settings->is_interrupted(settings->context);
}

/* Returns true if a signal handler ran. */
static bool idle(cs_wait *wait, int64_t now) {
    casement_wait_mode mode = wait->endpoint->settings.wait_mode;
    if (mode == CASEMENT_SPIN || now - wait->last_work < SPIN_NANOS) {
        wait->turns = 1;
    } else if (mode == CASEMENT_YIELD || now - wait->last_work < YIELD_NANOS) {
        sched_yield();
    } else {
        return sleep_until_signalled(wait, wait->timeout - (now - wait->start));
    }
    return false;
}

/* Spares a poll that found nothing the cost of formatting. */
static casement_status fail_at_once(cs_wait *wait) {
    static const char text[] = "The call would have had to wait, and its timeout is 0";
    memcpy(wait->endpoint->domain.error.text, text, sizeof text);
    return CASEMENT_TIMED_OUT;
}

casement_status cs_wait_step(cs_wait *wait, const char *awaited, const char *name) {
    casement_endpoint *endpoint = wait->endpoint;
    if (wait->timeout <= 0) {
        return wait->turns++ == 0 && cs_progress(endpoint) ? CASEMENT_OK : fail_at_once(wait);
    }
    if (wait->turns < SPIN_TURNS && !wait->has_worked) {
        wait->turns++;
        cs_relax();
        return CASEMENT_OK;
    }
    endpoint->calls_to_skip = 0;
    // Messages that nobody is waiting for are queued, since their sender may be what this wait is for.
    bool has_worked = cs_progress(endpoint);
    has_worked |= absorb_all(endpoint, wait->holds_back) || wait->has_worked;
    wait->has_worked = false;
    int64_t now = cs_now(CLOCK_MONOTONIC);
    if (wait->start == 0 || has_worked) {
        wait->start = wait->start == 0 ? now : wait->start;
        wait->last_work = now;
        cs_wait_end(wait, CASEMENT_OK);
    }
    if (now - wait->start >= wait->timeout) {
        return CS_FAIL(&endpoint->domain.error, CASEMENT_TIMED_OUT, "Timed out waiting for %s%s", awaited, name);
    }
    if (is_interrupted(wait, idle(wait, now))) {
        return CS_FAIL(&endpoint->domain.error, CASEMENT_INTERRUPTED, "Interrupted waiting for %s%s", awaited, name);
    }
    return CASEMENT_OK;
}
