#include "outbound.h"

enum { MAX_CHUNK_BYTES = 32 * 1024, FLUSH_BUDGET = 64 };

static _Atomic int32_t *state_of(const cs_link *link, int64_t slot) {
    return cs_transfer_state(link->writer.records, link->writer.capacity, slot);
}

static void count_backlog(cs_link *link, int64_t change) {
    link->backlog_bytes += change;
    if (link->is_congested != (link->backlog_bytes >= link->backlog_limit / 2)) {
        link->is_congested = !link->is_congested;
        link->is_congested ? cs_set(link->own_status, LINK_CONGESTED) : cs_clear(link->own_status, LINK_CONGESTED);
        cs_link_ring(link);
    }
}

static void finish(cs_link *link, cs_send *send, bool is_delivered) {
    cs_list_remove(&send->node);
    send->outcome = is_delivered ? CS_DELIVERED : CS_UNDELIVERED;
    if (send->slot >= 0) {
        link->transfers[send->slot] = NULL;
        if (is_delivered) {
            cs_link_count(link, LINK_COUNTS_SENT, send->attempt > 0 ? DATA_PATH_CHUNKED : DATA_PATH_CROSS_PROCESS,
                          send->length);
        }
    }
    if (send->pool != NULL) {
        count_backlog(link, -(FRAMES_HEADER_CHARGE + send->length));
        cs_pool_give(send->pool, send, (int64_t)sizeof *send + send->length);
    }
}

static int64_t class_of(const cs_send *send) { return send->context % FRAMES_TRAFFIC_CLASSES; }

static int64_t frame_type(const cs_send *send, int64_t kind) {
    return send->context << FRAMES_CONTEXT_SHIFT | kind | (send->has_data ? FRAMES_HAS_DATA : 0);
}

static bool try_write_inline(cs_link *link, cs_send *send) {
    int64_t payload = send->length + (send->has_data ? (int64_t)sizeof send->data : 0);
    if (!cs_can_write_inline(link, class_of(send), send->length, payload)) {
        return false;
    }
    cs_copy(cs_frame_payload(link), send->bytes, send->length);
    cs_copy(cs_frame_payload(link) + send->length, &send->data, payload - send->length);
    cs_charge_inline(link, class_of(send), send->length);
    int64_t type = frame_type(send, send->is_call ? FRAMES_CALL : FRAMES_INLINE);
    finish(link, send, cs_write_frame(link, type, send->tag, payload));
    return true;
}

static bool try_announce(cs_link *link, cs_send *send) {
    size_t usable =
        LINK_PERMANENT_SLOTS - (class_of(send) == FRAMES_USER_CLASS ? OUTBOUND_TRANSFERS_RESERVED_SLOTS : 0);
    bool *is_taken = memchr(link->is_slot_taken, false, usable);
    if (is_taken == NULL || !cs_ring_has_room(&link->writer, FRAMES_RTS_BYTES)) {
        return false;
    }
    *is_taken = true;
    send->slot = is_taken - link->is_slot_taken;
    link->transfers[send->slot] = send;
    cs_list_remove(&send->node);
    atomic_store(state_of(link, send->slot), SHM_LINK_PENDING);
    uint8_t *request = cs_frame_payload(link);
    cs_write(request + FRAMES_LENGTH, send->length);
    cs_write(request + FRAMES_RTS_DATA, send->data);
    cs_write(request + FRAMES_RTS_SLOT, send->slot);
    cs_write(request + FRAMES_RTS_LOCATION, send->offers_address ? (int64_t)send->bytes : 0);
    cs_write_frame(link, frame_type(send, send->is_call ? FRAMES_CALL_RTS : FRAMES_RTS), send->tag, FRAMES_RTS_BYTES);
    return true;
}

static bool try_start(cs_link *link, cs_send *send) {
    return send->length <= link->max_inline ? try_write_inline(link, send) : try_announce(link, send);
}

static bool try_write_chunk(cs_link *link, cs_send *send) {
    int64_t length = cs_min(send->length - send->streamed, cs_min(link->writer.capacity / 8, MAX_CHUNK_BYTES));
    if (!cs_ring_has_room(&link->writer, length)) {
        return false;
    }
    cs_copy(cs_frame_payload(link), send->bytes + send->streamed, length);
    cs_write_frame(link, FRAMES_CHUNK, send->attempt << 32 | send->slot, length);
    send->streamed += length;
    if (send->streamed == send->length) {
        cs_list_remove(&send->node);
    }
    return true;
}

static int flush_list(cs_link *link, cs_node *sends, bool (*try_write)(cs_link *, cs_send *)) {
    int frames = 0;
    while (frames < FLUSH_BUDGET && !cs_list_is_empty(sends) && try_write(link, (cs_send *)sends->next)) {
        frames++;
    }
    return frames;
}

int cs_flush(cs_link *link) {
    if (link->claimed_length >= 0) {
        return 0;
    }
    int frames = flush_list(link, &link->sending[FRAMES_LIBRARY_CLASS].queue, try_start);
    frames += flush_list(link, &link->sending[FRAMES_USER_CLASS].queue, try_start);
    return frames + flush_list(link, &link->streaming, try_write_chunk);
}

void cs_submit(cs_link *link, cs_send *send) {
    send->outcome = CS_PENDING;
    send->slot = -1;
    count_backlog(link, send->pool != NULL ? FRAMES_HEADER_CHARGE + send->length : 0);
    cs_list_add(&link->sending[class_of(send)].queue, &send->node);
    cs_flush(link);
}

void cs_withdraw(cs_link *link, cs_send *send) {
    int32_t state = SHM_LINK_PENDING;
    if (send->slot >= 0 && atomic_compare_exchange_strong(state_of(link, send->slot), &state, SHM_LINK_WITHDRAWN)) {
        cs_link_send_control(link, FRAMES_WITHDRAWN, send->slot);
    }
    finish(link, send, state == SHM_LINK_DONE);
}

void cs_withdraw_all(cs_link *link) {
    for (int class = 0; class < FRAMES_TRAFFIC_CLASSES; class ++) {
        while (!cs_list_is_empty(&link->sending[class].queue)) {
            cs_withdraw(link, (cs_send *)link->sending[class].queue.next);
        }
    }
    for (int slot = 0; slot < LINK_PERMANENT_SLOTS; slot++) {
        if (link->transfers[slot] != NULL) {
            cs_withdraw(link, link->transfers[slot]);
        }
    }
}

static bool check_slot(cs_link *link, int64_t slot) {
    bool is_open = slot >= 0 && slot < LINK_PERMANENT_SLOTS && link->is_slot_taken[slot];
    if (!is_open) {
        cs_link_end(link, "it names a transfer that is not open");
    }
    return is_open;
}

void cs_on_clear_to_send(cs_link *link, int64_t word) {
    int64_t slot = (uint32_t)word;
    cs_send *send = check_slot(link, slot) ? link->transfers[slot] : NULL;
    if (send != NULL) {
        send->attempt = word >> 32 & INT32_MAX;
        send->streamed = 0;
        cs_list_remove(&send->node);
        cs_list_add(&link->streaming, &send->node);
    }
}

void cs_on_finished(cs_link *link, int64_t slot) {
    if (check_slot(link, slot)) {
        link->is_slot_taken[slot] = false;
        if (link->transfers[slot] != NULL) {
            finish(link, link->transfers[slot], atomic_load(state_of(link, slot)) == SHM_LINK_DONE);
        }
    }
}

void cs_on_credit(cs_link *link, int64_t class, int64_t total) {
    if (total < 0 || total > link->sending[class].charged) {
        cs_link_end(link, "it gives credit for more than was sent");
    } else {
        link->sending[class].cleared = total;
    }
}
