#include "publisher.h"

#include <stdlib.h>

casement_status cs_finish_log(const cs_topic *topic) {
    int64_t incarnation = 0;
    casement_status status = cs_new_incarnation(&topic->slots.endpoint->domain, &incarnation);
    if (status == CASEMENT_OK) {
        bool is_durable = topic->settings.durability != CASEMENT_VOLATILE;
        cs_cas(cs_topic_field(topic, LOG_INCARNATION), 0, (incarnation & ~1) | is_durable);
    }
    return status;
}

static void close_resource(cs_resource *resource) { casement_publisher_close((casement_publisher *)resource); }

casement_status casement_publisher_open(casement_endpoint *endpoint, const char *topic,
                                        const casement_topic_settings *settings, casement_publisher **publisher) {
    *publisher = NULL;
    CS_GUARD(endpoint)
    if (!cs_is_valid_topic(settings)) {
        return CS_FAIL(&endpoint->domain.error, CASEMENT_INVALID,
                       "A topic's size is a power of two from 4 KiB to 16 GiB, or to 1 GiB if it is shared, and a"
                       " replicated one needs a durability. This has %lld bytes",
                       (long long)settings->size);
    }
    casement_publisher *made = calloc(1, sizeof *made);
    if (made == NULL) {
        return cs_fail_memory(&endpoint->domain.error);
    }
    made->claimed_length = -1;
    made->limit = settings->is_shared ? 0 : INT64_MAX;
    cs_slots_init(&made->topic.slots, endpoint, close_resource);
    casement_status status = cs_new_incarnation(&endpoint->domain, &made->incarnation);
    status = status == CASEMENT_OK ? cs_topic_open(&made->topic, topic, !settings->is_shared) : status;
    status = status == CASEMENT_OK ? cs_topic_choose_settings(&made->topic, settings) : status;
    if (status == CASEMENT_OK) {
        status = settings->is_shared ? cs_shared_join(made) : cs_plain_join(made);
    }
    if (status != CASEMENT_OK) {
        casement_publisher_close(made);
        return status;
    }
    made->has_joined = true;
    cs_store(cs_own_slot(&made->topic.slots) + LOG_INDEX, made->first_index);
    cs_wake_subscribers(&made->topic);
    *publisher = made;
    return CASEMENT_OK;
}

void casement_publisher_close(casement_publisher *publisher) {
    if (publisher == NULL) {
        return;
    }
    CS_GUARD_OR(publisher->topic.slots.endpoint, )
    if (publisher->has_joined && publisher->topic.settings.is_shared) {
        cs_leave(&publisher->topic, publisher->member, SHARED_LOG_CLOSED);
    } else if (publisher->has_joined) {
        cs_plain_leave(publisher);
    }
    cs_slots_close(&publisher->topic.slots);
    free(publisher);
}

static casement_status await_room(casement_publisher *publisher, int64_t length, int64_t timeout) {
    cs_topic *topic = &publisher->topic;
    cs_wait wait = cs_wait_begin(topic->slots.endpoint, timeout);
    casement_status status = CASEMENT_OK;
    while (status == CASEMENT_OK) {
        if (wait.is_drowsy) {
            cs_request_wake_up(topic, LOG_BLOCKED);
        }
        status = topic->settings.is_shared ? cs_shared_make_room(publisher, length) : cs_plain_make_room(publisher);
        if (status != CASEMENT_TIMED_OUT) {
            break;
        }
        if (cs_is_due(&topic->slots.next_liveness_check)) {
            cs_free_dead_subscribers(topic);
            status = CASEMENT_OK;
        } else {
            status = cs_wait_step(&wait, "a lossless subscriber or the recorder of ", topic->name);
        }
    }
    return cs_wait_end(&wait, status);
}

static casement_status claim(casement_publisher *publisher, int64_t tag, size_t length, int64_t timeout, void **bytes) {
    const cs_topic *topic = &publisher->topic;
    if (tag < 0 || publisher->claimed_length >= 0) {
        return CS_FAIL(cs_topic_error(topic), CASEMENT_INVALID, "Cannot publish to %s: %s", topic->name,
                       tag < 0 ? "a tag cannot be negative" : "a claim is open. Commit or abort it first");
    }
    if (length > (size_t)cs_max_payload(topic)) {
        return CS_FAIL(cs_topic_error(topic), CASEMENT_TOO_LONG, "A message of %s may have %lld bytes, not %zu",
                       topic->name, (long long)cs_max_payload(topic), length);
    }
    cs_progress_now_and_then(topic->slots.endpoint);
    topic->slots.endpoint->sends++;
    bool has_room = cs_fits(publisher, (int64_t)length) && publisher->end_index < publisher->limit;
    casement_status status = has_room ? CASEMENT_OK : await_room(publisher, (int64_t)length, timeout);
    if (status == CASEMENT_OK) {
        publisher->claimed_length = (int64_t)length;
        publisher->claimed_tag = tag;
        *bytes = publisher->record + RECORD_PAYLOAD_OFFSET;
    }
    return status;
}

static casement_status commit(casement_publisher *publisher) {
    cs_topic *topic = &publisher->topic;
    if (publisher->claimed_length < 0) {
        return CS_FAIL(cs_topic_error(topic), CASEMENT_INVALID, "No claim to %s is open", topic->name);
    }
    uint8_t *record = publisher->record;
    publisher->record += cs_append(record, LOG_MESSAGE, publisher->claimed_tag, publisher->claimed_length);
    publisher->claimed_length = -1;
    casement_status status = CASEMENT_OK;
    if (topic->settings.is_shared) {
        status = cs_shared_append(publisher, record);
    } else {
        cs_store(cs_own_slot(&topic->slots) + LOG_INDEX, publisher->first_index + ++publisher->sequence);
    }
    if ((cs_load(cs_topic_field(topic, LOG_STATUS)) & RECORD_QUIET) != 0) {
        cs_wake_subscribers(topic);
    }
    return status;
}

casement_status casement_publisher_claim(casement_publisher *publisher, int64_t tag, size_t length, int64_t timeout,
                                         void **bytes) {
    CS_GUARD(publisher->topic.slots.endpoint)
    return claim(publisher, tag, length, timeout, bytes);
}

casement_status casement_publisher_commit(casement_publisher *publisher) {
    CS_GUARD(publisher->topic.slots.endpoint)
    return commit(publisher);
}

void casement_publisher_abort(casement_publisher *publisher) {
    CS_GUARD_OR(publisher->topic.slots.endpoint, ) publisher->claimed_length = -1;
}

int64_t casement_publisher_incarnation(const casement_publisher *publisher) { return publisher->incarnation; }

casement_status casement_publish(casement_publisher *publisher, int64_t tag, const void *bytes, size_t length,
                                 int64_t timeout) {
    CS_GUARD(publisher->topic.slots.endpoint)
    void *room = NULL;
    casement_status status = claim(publisher, tag, length, timeout, &room);
    if (status != CASEMENT_OK) {
        return status;
    }
    cs_copy(room, bytes, (int64_t)length);
    return commit(publisher);
}
