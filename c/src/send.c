/* Sends, claims and replies. */
#include "send.h"

casement_status cs_check_send(casement_endpoint *endpoint, casement_peer peer, int64_t tag, size_t length,
                              cs_link **link) {
    cs_progress_now_and_then(endpoint);
    endpoint->sends++;
    *link = cs_link_of(endpoint, peer);
    if (tag < 0 || length > INT64_MAX / 2) {
        return CS_FAIL(&endpoint->domain.error, CASEMENT_INVALID, "A message cannot have the tag %lld and %zu bytes",
                       (long long)tag, length);
    }
    if (*link == NULL || (*link)->is_drained || (cs_load((*link)->peer_status) & LINK_OPEN) == 0) {
        cs_fail_lost(endpoint, peer);
        return CASEMENT_PEER_LOST;
    }
    if ((*link)->claimed_length >= 0) {
        return CS_FAIL(&endpoint->domain.error, CASEMENT_INVALID, "A claim to %s is open. Commit or abort it first",
                       (*link)->peer_name);
    }
    return CASEMENT_OK;
}

casement_status cs_send_and_wait(cs_wait *wait, cs_link *link, cs_send *send) {
    casement_endpoint *endpoint = wait->endpoint;
    send->offers_address = endpoint->settings.cross_process_copy;
    cs_submit(link, send);
    link->counts[LINK_METRIC_BACK_PRESSURE] += send->outcome == CS_PENDING && send->slot < 0;
    link->users++;
    casement_status status = CASEMENT_OK;
    while (send->outcome == CS_PENDING && status == CASEMENT_OK) {
        if (cs_serve(endpoint, link)) {
            wait->has_worked = true;
        } else {
            status =
                cs_wait_step(wait, send->slot < 0 ? "room or credit to send to " : "a receive by ", link->peer_name);
        }
    }
    link->users--;
    if (send->outcome == CS_PENDING) {
        cs_withdraw(link, send);
    }
    if (send->outcome == CS_DELIVERED) {
        return CASEMENT_OK;
    }
    return status == CASEMENT_OK ? cs_fail_lost(endpoint, link->handle) : status;
}

static casement_status send_through_backlog(casement_endpoint *endpoint, cs_link *link, cs_send send) {
    cs_serve(endpoint, link);
    if (link->is_ended) {
        return cs_fail_lost(endpoint, link->handle);
    }
    if (link->backlog_bytes >= link->backlog_limit) {
        return CS_FAIL(&endpoint->domain.error, CASEMENT_IN_USE, "The backlog to %s has reached casement.queue.limit",
                       link->peer_name);
    }
    cs_send *copy = cs_pool_take(&endpoint->inbox.pool, (int64_t)sizeof send + send.length);
    if (copy == NULL) {
        return cs_fail_memory(&endpoint->domain.error);
    }
    *copy = send;
    cs_copy(copy + 1, send.bytes, send.length);
    copy->bytes = (uint8_t *)(copy + 1);
    copy->pool = &endpoint->inbox.pool;
    copy->offers_address = endpoint->settings.cross_process_copy;
    cs_submit(link, copy);
    return CASEMENT_OK;
}

static inline bool can_write_now(cs_link *link, int64_t class, int64_t length) {
    return length <= link->max_inline && cs_list_is_empty(&link->sending[class].queue) &&
           cs_can_write_inline(link, class, length, length);
}

static inline casement_status commit(casement_endpoint *endpoint, cs_link *link, int64_t context, int64_t tag,
                                     int64_t length) {
    cs_charge_inline(link, context % FRAMES_TRAFFIC_CLASSES, length);
    bool is_open = cs_write_frame(link, context << FRAMES_CONTEXT_SHIFT | FRAMES_INLINE, tag, length);
    return is_open ? CASEMENT_OK : cs_fail_lost(endpoint, link->handle);
}

static inline casement_status send_in(casement_endpoint *endpoint, casement_peer peer, int64_t context, int64_t tag,
                                      const void *bytes, size_t length, int64_t timeout) {
    cs_link *link = NULL;
    casement_status status = cs_check_send(endpoint, peer, tag, length, &link);
    if (status != CASEMENT_OK) {
        return status;
    }
    if (can_write_now(link, context % FRAMES_TRAFFIC_CLASSES, (int64_t)length)) {
        cs_copy(cs_frame_payload(link), bytes, (int64_t)length);
        return commit(endpoint, link, context, tag, (int64_t)length);
    }
    cs_send send = {.context = context, .tag = tag, .bytes = bytes, .length = (int64_t)length};
    if (endpoint->is_handling || context == CS_REPLY_CONTEXT) {
        return send_through_backlog(endpoint, link, send);
    }
    cs_wait wait = cs_wait_begin(endpoint, timeout);
    return cs_wait_end(&wait, cs_send_and_wait(&wait, link, &send));
}

casement_status casement_send(casement_endpoint *endpoint, casement_peer peer, int64_t tag, const void *bytes,
                              size_t length, int64_t timeout) {
    CS_GUARD(endpoint)
    return send_in(endpoint, peer, 0, tag, bytes, length, timeout);
}

casement_status casement_reply(casement_endpoint *endpoint, casement_peer peer, int64_t call, const void *bytes,
                               size_t length) {
    CS_GUARD(endpoint)
    if (call <= 0) {
        return CS_FAIL(&endpoint->domain.error, CASEMENT_INVALID, "That message expects no reply");
    }
    return send_in(endpoint, peer, CS_REPLY_CONTEXT, call, bytes, length, 0);
}

casement_status casement_fail_call(casement_endpoint *endpoint, casement_peer peer, int64_t call, const char *reason) {
    CS_GUARD(endpoint)
    if (call <= 0) {
        return CS_FAIL(&endpoint->domain.error, CASEMENT_INVALID, "That message expects no reply");
    }
    cs_link *link = NULL;
    casement_status status = cs_check_send(endpoint, peer, call, 0, &link);
    if (status != CASEMENT_OK) {
        return status;
    }
    cs_send send = {.context = CS_REPLY_CONTEXT, .tag = call, .has_data = true, .bytes = (const uint8_t *)reason};
    send.length = (int64_t)strnlen(reason, (size_t)link->max_inline);
    return send_through_backlog(endpoint, link, send);
}

static casement_status await_room(casement_endpoint *endpoint, cs_link *link, int64_t length, int64_t timeout) {
    if (length > link->max_inline) {
        return CS_FAIL(&endpoint->domain.error, CASEMENT_TOO_LONG, "A claim to %s may have %lld bytes, not %lld",
                       link->peer_name, (long long)link->max_inline, (long long)length);
    }
    link->counts[LINK_METRIC_BACK_PRESSURE]++;
    link->users++;
    cs_wait wait = cs_wait_begin(endpoint, timeout);
    casement_status status = CASEMENT_OK;
    while (status == CASEMENT_OK) {
        cs_serve(endpoint, link);
        if (link->is_ended || can_write_now(link, FRAMES_USER_CLASS, length)) {
            status = link->is_ended ? cs_fail_lost(endpoint, link->handle) : CASEMENT_OK;
            break;
        }
        status = cs_wait_step(&wait, "room or credit to send to ", link->peer_name);
    }
    link->users--;
    return cs_wait_end(&wait, status);
}

casement_status casement_claim(casement_endpoint *endpoint, casement_peer peer, int64_t tag, size_t length,
                               int64_t timeout, void **bytes) {
    CS_GUARD(endpoint)
    cs_link *link = NULL;
    casement_status status = cs_check_send(endpoint, peer, tag, length, &link);
    if (status == CASEMENT_OK && !can_write_now(link, FRAMES_USER_CLASS, (int64_t)length)) {
        status = await_room(endpoint, link, (int64_t)length, timeout);
    }
    if (status == CASEMENT_OK) {
        link->claimed_length = (int64_t)length;
        link->claimed_tag = tag;
        *bytes = cs_frame_payload(link);
    }
    return status;
}

casement_status casement_commit(casement_endpoint *endpoint, casement_peer peer) {
    CS_GUARD(endpoint)
    cs_link *link = cs_link_of(endpoint, peer);
    if (link == NULL || link->claimed_length < 0) {
        return CS_FAIL(&endpoint->domain.error, CASEMENT_INVALID, "No claim to that peer is open");
    }
    int64_t length = link->claimed_length;
    link->claimed_length = -1;
    return link->is_drained ? cs_fail_lost(endpoint, link->handle)
                            : commit(endpoint, link, 0, link->claimed_tag, length);
}

void casement_abort(casement_endpoint *endpoint, casement_peer peer) {
    CS_GUARD_OR(endpoint, )
    cs_link *link = cs_link_of(endpoint, peer);
    if (link != NULL) {
        link->claimed_length = -1;
        link->writer.zeroed = 0;
    }
}
