/* One link: its file, its rings, and the state that the modules above keep for it. */
#pragma once

#include "backoff.h"
#include "contact.h"
#include "list.h"
#include "ring.h"

enum { CS_REPLY_CONTEXT = 3 };

typedef struct {
    int32_t type;
    int64_t word;
} cs_control_word;

typedef struct {
    cs_node queue; /* The sends that have yet to write their first frame. */
    int64_t charged;
    int64_t cleared;
} cs_send_class;

typedef struct {
    struct cs_arrival *fetching; /* The message whose chunks are awaited. */
    int64_t messages;            /* How many are queued. */
    int64_t queued;              /* Their charges. */
    int64_t cleared;
    int64_t reported;
} cs_receive_class;

typedef struct cs_link {
    casement_peer handle;
    cs_ring_writer writer;
    cs_ring_reader reader;
    cs_control_ring control_out;
    cs_control_ring control_in;
    uint8_t *own_status;
    uint8_t *peer_status;
    int64_t max_inline;
    int64_t peer_queue_limit;
    bool is_ended;   /* No more frames can be sent. */
    bool is_drained; /* And no more will be read. */
    int users;       /* The calls in progress that need the link not to be freed. */

    // Of outbound.c.
    cs_send_class sending[FRAMES_TRAFFIC_CLASSES];
    cs_node streaming;
    int64_t backlog_bytes;
    int64_t backlog_limit;
    bool is_congested;      /* The backlog is half full. */
    int64_t claimed_length; /* -1 if no claim is open. */
    int64_t claimed_tag;
    int64_t last_call;

    // Of inbound.c.
    cs_receive_class receiving[FRAMES_TRAFFIC_CLASSES];
    int64_t frame_bytes;   /* The length of the record that was last peeked at. */
    int64_t prefetched_at; /* The position of the last reply whose lines were prefetched. */
    int64_t awaited_call;  /* Any other reply is late. */
    int32_t attempts;
    cs_backoff backoff;
    int64_t skipped_in; /* The poll in which one of its messages was not ready, so that later ones must wait. */

    uint64_t counts[LINK_COUNTS_WORDS]; /* Unsigned, since a peer may announce any length. */
    cs_control_word *unsent;            /* The control words that found their ring full. */
    size_t unsent_count;
    size_t unsent_capacity;
    cs_link_name name;
    int64_t ticket;
    int64_t peer_incarnation;
    char peer_name[CS_NAME_BYTES + 1];
    bool has_died;     /* Whether the peer went without ending the link. */
    const char *fault; /* Why this side ended it, if it did so for a fault. */
    cs_file file;
    cs_file heap; /* The peer's, once it has been needed. */
    cs_contact contact;
    int death_hint; /* The peer's FIFO, or -1. */
    struct cs_send *transfers[LINK_PERMANENT_SLOTS];
    bool is_slot_taken[LINK_PERMANENT_SLOTS];
} cs_link;

/* Publishes the file of a new link between two endpoints. One that the peer made first will do as well. */
casement_status cs_link_create(cs_domain *domain, cs_link_name name, const cs_contact ends[2], const char *names[2]);

/* Maps a link's file and finds its peer. Gives CASEMENT_NOT_FOUND if it has gone, or this side has had it already. */
casement_status cs_link_open(cs_domain *domain, cs_link_name name, cs_link **link);

void cs_link_attach(cs_link *link);

/* Frees a link. If it was attached, this side also gives up its file. */
void cs_link_close(cs_link *link);

/* Ends the link from this side, and reads no more of it. `fault` is null if nothing is wrong. */
void cs_link_end(cs_link *link, const char *fault);

/* Asks the kernel. If the peer has died, this ends its side of the link for it. */
bool cs_link_check_alive(cs_link *link);

static inline void cs_link_ring(const cs_link *link) { cs_contact_ring(&link->contact, cs_load(link->peer_status)); }

static inline void cs_link_ring_if_quiet(const cs_link *link) {
    if ((cs_load(link->peer_status) & LINK_QUIET) != 0) {
        cs_link_ring(link);
    }
}

/* A poll does not serve a live peer that takes no replies. If both were held back, each would wait for the other. */
static inline bool cs_is_held_back(const cs_link *link) {
    return link->is_congested && (cs_load(link->peer_status) & (LINK_OPEN | LINK_CONGESTED)) == LINK_OPEN;
}

void cs_link_send_control(cs_link *link, int32_t type, int64_t word);

/* Sends the control words that had to wait. */
void cs_link_flush_control(cs_link *link);

/* Returns the state of a transfer slot, in the direction that a ring is part of. */
static inline _Atomic int32_t *cs_transfer_state(uint8_t *records, int64_t capacity, int64_t slot) {
    return cs_word32(records + capacity + LINK_TRANSFER_STATES + 4 * slot);
}

/* Returns null if the peer's heap has no such range. */
uint8_t *cs_link_heap_range(cs_link *link, int64_t offset, int64_t length);

static inline void cs_link_count(cs_link *link, int64_t direction, int64_t path, int64_t length) {
    link->counts[direction + 2 * path]++;
    link->counts[direction + 2 * path + 1] += (uint64_t)length;
}
