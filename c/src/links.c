/* An endpoint's table of links. */
#include "counters.h"
#include "endpoint.h"

#include <stdlib.h>

static void describe_loss(casement_error *error, const cs_link *link) {
    if (link->fault != NULL) {
        cs_describe(error, "The link to %s, %s, was ended because %s", link->peer_name, link->file.path, link->fault);
    } else {
        cs_describe(error, "The peer %s has %s", link->peer_name, link->has_died ? "died" : "closed");
    }
}

casement_status cs_fail_lost(casement_endpoint *endpoint, casement_peer peer) {
    casement_error *error = &endpoint->domain.error;
    const cs_link *link = cs_link_of(endpoint, peer);
    if (link != NULL) {
        describe_loss(error, link);
        return CASEMENT_PEER_LOST;
    }
    for (int i = 0; i < CS_LOSSES_KEPT && peer != CASEMENT_ANY_PEER; i++) {
        if (endpoint->losses[i].peer == peer) {
            *error = endpoint->losses[i].reason;
            return CASEMENT_PEER_LOST;
        }
    }
    return CS_FAIL(error, CASEMENT_PEER_LOST, "That peer has gone, or was never one of %s's", endpoint->name);
}

static cs_history *history_of(const casement_endpoint *endpoint, int64_t incarnation) {
    for (int64_t i = 0; i < endpoint->history_count; i++) {
        if (endpoint->history[i].incarnation == incarnation) {
            return &endpoint->history[i];
        }
    }
    return NULL;
}

int64_t cs_next_generation(const casement_endpoint *endpoint, int64_t incarnation) {
    const cs_history *history = history_of(endpoint, incarnation);
    return history == NULL ? 0 : history->generation;
}

static bool note_generation(casement_endpoint *endpoint, const cs_link *link) {
    cs_history *history = history_of(endpoint, link->peer_incarnation);
    if (history == NULL) {
        history = realloc(endpoint->history, (size_t)(endpoint->history_count + 1) * sizeof *history);
        if (history == NULL) {
            return false;
        }
        endpoint->history = history;
        history += endpoint->history_count++;
        *history = (cs_history){link->peer_incarnation, 0};
    }
    history->generation = cs_max(history->generation, link->name.generation + 1);
    return true;
}

/* Returns -1 if the process is out of memory. */
static int64_t find_place(casement_endpoint *endpoint) {
    for (int64_t place = 0; place < endpoint->places; place++) {
        if (endpoint->links[place] == NULL) {
            return place;
        }
    }
    size_t count = (size_t)endpoint->places + 1;
    cs_link **links = realloc(endpoint->links, count * sizeof(cs_link *));
    endpoint->links = links != NULL ? links : endpoint->links;
    struct pollfd *watched = realloc(endpoint->watched, (count + 1) * sizeof *watched);
    endpoint->watched = watched != NULL ? watched : endpoint->watched;
    if (links == NULL || watched == NULL) {
        return -1;
    }
    links[endpoint->places] = NULL;
    return endpoint->places++;
}

/* Queues what is left from a peer's predecessors, so that it is received before the peer's own messages. */
static void absorb_predecessors(casement_endpoint *endpoint, const char *name) {
    for (int64_t place = 0; place < endpoint->places; place++) {
        cs_link *link = endpoint->links[place];
        if (link != NULL && strcmp(link->peer_name, name) == 0) {
            cs_link_check_alive(link);
            while ((cs_load(link->peer_status) & LINK_OPEN) == 0 && cs_absorb(&endpoint->inbox, link)) {
            }
        }
    }
}

static casement_status add_link(casement_endpoint *endpoint, cs_link *link) {
    absorb_predecessors(endpoint, link->peer_name);
    int64_t place = find_place(endpoint);
    if (place < 0 || !note_generation(endpoint, link)) {
        cs_link_close(link);
        return cs_fail_memory(&endpoint->domain.error);
    }
    endpoint->links_made = endpoint->links_made % UINT32_MAX + 1;
    link->handle = (uint64_t)endpoint->links_made << 32 | (uint64_t)place;
    link->backlog_limit = endpoint->settings.queue_limit;
    endpoint->links[place] = link;
    cs_add(endpoint->self.file.bytes + ENDPOINT_LINKS, 1);
    cs_link_attach(link);
    return CASEMENT_OK;
}

void cs_remove_link(casement_endpoint *endpoint, cs_link *link) {
    cs_history *history = history_of(endpoint, link->peer_incarnation);
    if (history != NULL && (cs_contact_is_closing(&link->contact) || !cs_contact_is_alive(&link->contact))) {
        *history = endpoint->history[--endpoint->history_count];
    }
    cs_loss *loss = &endpoint->losses[endpoint->links_removed++ % CS_LOSSES_KEPT];
    loss->peer = link->handle;
    describe_loss(&loss->reason, link);
    cs_retire_counts(endpoint, link);
    endpoint->links[(uint32_t)link->handle] = NULL;
    cs_link_close(link);
}

static bool is_new(const casement_endpoint *endpoint, cs_link_name name) {
    int64_t own = endpoint->domain.incarnation;
    return (name.low == own || name.high == own) &&
           name.generation >= cs_next_generation(endpoint, name.low == own ? name.high : name.low);
}

static int by_ticket(const void *one, const void *other) {
    int64_t first = (*(cs_link *const *)one)->ticket;
    int64_t second = (*(cs_link *const *)other)->ticket;
    return (first > second) - (first < second);
}

/* Opens each new link, and goes on after a failure, so that one bad file cannot keep other peers out. */
static casement_status open_new_links(casement_endpoint *endpoint, DIR *folder, cs_link ***found, size_t *count) {
    casement_status failure = CASEMENT_OK;
    cs_link_name name;
    for (struct dirent *entry = readdir(folder); entry != NULL; entry = readdir(folder)) {
        if (cs_parse_link_name(entry->d_name, &name) && is_new(endpoint, name)) {
            cs_link **more = realloc(*found, (*count + 1) * sizeof(cs_link *));
            if (more == NULL) {
                return cs_fail_memory(&endpoint->domain.error);
            }
            *found = more;
            casement_status status = cs_link_open(&endpoint->domain, name, &more[*count]);
            *count += status == CASEMENT_OK;
            failure = status == CASEMENT_OK || status == CASEMENT_NOT_FOUND ? failure : status;
        }
    }
    return failure;
}

casement_status cs_take_up_links(casement_endpoint *endpoint) {
    endpoint->signals_seen = atomic_load(cs_word32(endpoint->self.file.bytes + ENDPOINT_SIGNALS));
    DIR *folder = cs_domain_list(&endpoint->domain);
    if (folder == NULL) {
        endpoint->must_list = true;
        return cs_fail_errno(&endpoint->domain.error, "list the domain", endpoint->domain.name);
    }
    cs_link **found = NULL;
    size_t count = 0;
    casement_status failure = open_new_links(endpoint, folder, &found, &count);
    closedir(folder);
    if (count > 0) {
        // A process's link then comes before its successor's, and so do its messages.
        qsort(found, count, sizeof(cs_link *), by_ticket);
    }
    for (size_t i = 0; i < count; i++) {
        casement_status status = add_link(endpoint, found[i]);
        failure = status == CASEMENT_OK ? failure : status;
    }
    free(found);
    endpoint->must_list = failure == CASEMENT_SYSTEM;
    return failure;
}
