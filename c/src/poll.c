/* Passes messages to a handler, each sender's in order. */
#include "progress.h"

typedef struct {
    casement_endpoint *endpoint;
    casement_handler *handler;
    void *context;
    int limit;
    int count;
    bool must_go_on; /* Whether another look could find more, with no wake-up. */
} poller;

static inline void handle(poller *call, const cs_arrival *arrival) {
    arrival->link->users++;
    call->endpoint->is_handling = true;
    call->handler(call->context, &arrival->message);
    call->endpoint->is_handling = false;
    arrival->link->users--;
    call->count++;
}

/* Gives CASEMENT_OK if the message is ready, or CASEMENT_NOT_FOUND if it is on its way or has been withdrawn. */
static casement_status fetch_to_copy(casement_endpoint *endpoint, cs_arrival *arrival) {
    cs_link *link = arrival->link;
    int64_t length = (int64_t)arrival->message.length;
    if (length > endpoint->inbox.queue_limit) {
        return CS_FAIL(&endpoint->domain.error, CASEMENT_TOO_LONG,
                       "The message from %s has %lld bytes, which is more than casement.queue.limit. Use a receive",
                       link->peer_name, (long long)length);
    }
    arrival->copy = arrival->copy != NULL ? arrival->copy : cs_pool_take(&endpoint->inbox.pool, length);
    if (arrival->copy == NULL) {
        return cs_fail_memory(&endpoint->domain.error);
    }
    cs_fetch_state state = cs_fetch(&endpoint->inbox, arrival, arrival->copy);
    if (state == CS_FETCHING) {
        link->skipped_in = endpoint->polls;
    } else if (state == CS_FETCHED) {
        arrival->message.bytes = arrival->copy;
    }
    return state == CS_FETCHED ? CASEMENT_OK : CASEMENT_NOT_FOUND;
}

/* Spares a poll the walk through a queue that holds only the messages of peers that are held back. */
static bool may_deliver_from_queue(const casement_endpoint *endpoint) {
    for (int64_t place = 0; place < endpoint->places; place++) {
        const cs_link *link = endpoint->links[place];
        if (link != NULL && link->receiving[FRAMES_USER_CLASS].messages > 0 && !cs_is_held_back(link)) {
            return true;
        }
    }
    return false;
}

static casement_status poll_queue(poller *call) {
    casement_endpoint *endpoint = call->endpoint;
    cs_inbox *inbox = &endpoint->inbox;
    endpoint->polls++;
    for (cs_node *node = inbox->arrivals.next; node != &inbox->arrivals && call->count < call->limit;) {
        cs_arrival *arrival = (cs_arrival *)node;
        node = node->next;
        if (arrival->link->skipped_in == endpoint->polls || cs_is_held_back(arrival->link)) {
            arrival->link->skipped_in = endpoint->polls;
            continue;
        }
        casement_status status = arrival->slot < 0 ? CASEMENT_OK : fetch_to_copy(endpoint, arrival);
        if (status == CASEMENT_OK) {
            cs_dequeue(inbox, arrival);
            handle(call, arrival);
            cs_free_arrival(inbox, arrival);
            // The handler's calls may have changed the queue.
            node = inbox->arrivals.next;
        } else if (status != CASEMENT_NOT_FOUND) {
            return status;
        }
    }
    return CASEMENT_OK;
}

static inline void poll_ring(poller *call, cs_link *link) {
    cs_inbox *inbox = &call->endpoint->inbox;
    cs_arrival arrival;
    if (cs_is_held_back(link)) {
        // No handler's send will flush this backlog.
        cs_serve(call->endpoint, link);
        call->must_go_on |= !cs_is_held_back(link);
        return;
    }
    if (link->receiving[FRAMES_USER_CLASS].messages > 0) {
        call->must_go_on |= cs_absorb(inbox, link);
        return;
    }
    while (call->count < call->limit && !cs_is_held_back(link) && cs_peek(inbox, link, &arrival)) {
        if (arrival.slot >= 0) {
            cs_enqueue(inbox, &arrival);
            call->must_go_on = true;
            return;
        }
        if (call->count == 0) {
            // A reply is likely, and the peer is spinning on its line.
            cs_prefetch_to_write(cs_ring_next_record(&link->writer));
        }
        inbox->in_handler = link;
        handle(call, &arrival);
        inbox->in_handler = NULL;
        cs_consume(inbox, &arrival);
    }
}

static inline casement_status poll_once(poller *call) {
    casement_endpoint *endpoint = call->endpoint;
    bool has_queued = !cs_list_is_empty(&endpoint->inbox.arrivals) && may_deliver_from_queue(endpoint);
    casement_status status = has_queued ? poll_queue(call) : CASEMENT_OK;
    call->must_go_on = false;
    for (int64_t turn = 0; turn < endpoint->places && call->count < call->limit; turn++) {
        endpoint->next_polled = endpoint->next_polled + 1 < endpoint->places ? endpoint->next_polled + 1 : 0;
        if (endpoint->links[endpoint->next_polled] != NULL) {
            poll_ring(call, endpoint->links[endpoint->next_polled]);
        }
    }
    return call->count > 0 ? CASEMENT_OK : status;
}

casement_status casement_poll(casement_endpoint *endpoint, casement_handler *handler, void *context, int limit,
                              int64_t timeout, int *count) {
    if (count != NULL) {
        *count = 0;
    }
    CS_GUARD(endpoint)
    poller call = {.endpoint = endpoint, .handler = handler, .context = context, .limit = limit};
    casement_status status = CASEMENT_OK;
    if (endpoint->is_handling || limit < 1) {
        status = CS_FAIL(&endpoint->domain.error, CASEMENT_INVALID,
                         limit < 1 ? "A poll's limit must be at least 1" : "A message handler cannot poll");
    }
    cs_progress_now_and_then(endpoint);
    cs_wait wait = cs_wait_begin(endpoint, timeout);
    wait.holds_back = true;
    while (status == CASEMENT_OK && (status = poll_once(&call)) == CASEMENT_OK && call.count == 0) {
        wait.has_worked |= call.must_go_on;
        status = call.must_go_on ? CASEMENT_OK : cs_wait_step(&wait, "a message from ", "any peer");
    }
    if (count != NULL) {
        *count = call.count;
    }
    return cs_wait_end(&wait, status);
}
