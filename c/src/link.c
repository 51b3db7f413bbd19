#include "link.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>

#define FORMAT ((cs_format){LINK_MAGIC, LINK_VERSION})

enum { MIN_QUEUE_LIMIT = 4096 };

/* A side's fixed fields, read once. */
typedef struct {
    int64_t capacity;
    int64_t minimum;
    int64_t queue_limit;
    int64_t offset; /* Of its direction. */
} side;

static uint8_t *block_of(const cs_file *file, int64_t number) { return file->bytes + LINK_SIDE_BYTES * (1 + number); }

static int side_count(cs_link_name name) { return name.low == name.high ? 1 : 2; }

/* Gives each direction its offset. Returns the length of the file, or 0 if a field is out of range. */
static int64_t lay_out(side *sides, int count) {
    int64_t end = LINK_FIRST_DIRECTION;
    for (side *each = sides; each < sides + count; each++) {
        if (!cs_is_power_of_two(each->capacity, RING_SIZE_MIN_CAPACITY, RING_SIZE_MAX_CAPACITY) ||
            each->minimum < RING_SIZE_MIN_CAPACITY || each->minimum > each->capacity ||
            each->queue_limit < MIN_QUEUE_LIMIT || each->queue_limit > INT32_MAX) {
            return 0;
        }
        each->offset = end;
        end += cs_align(each->capacity + LINK_TAIL_BYTES, VIRTUAL_MEMORY_PAGE_BYTES);
    }
    return end;
}

static casement_status fill_side(const cs_file *file, int number, side fields, const char *name) {
    uint8_t *block = block_of(file, number);
    cs_write_name(block + LINK_NAME, name);
    cs_write(block + LINK_RING_CAPACITY, fields.capacity);
    cs_write(block + LINK_RING_MINIMUM, fields.minimum);
    cs_write(block + LINK_QUEUE_LIMIT, fields.queue_limit);
    cs_write(block + LINK_STATUS, LINK_OPEN);
    casement_status status = cs_file_allocate(file, fields.offset, fields.minimum);
    int64_t tail = LINK_TRANSFER_STATES + 4 * LINK_PERMANENT_SLOTS;
    return status == CASEMENT_OK ? cs_file_allocate(file, fields.offset + fields.capacity, tail) : status;
}

casement_status cs_link_create(cs_domain *domain, cs_link_name name, const cs_contact ends[2], const char *names[2]) {
    side sides[2];
    for (int number = 0; number < 2; number++) {
        uint8_t *endpoint = ends[number].file.bytes;
        sides[number] = (side){.capacity = cs_read(endpoint + ENDPOINT_RING_CAPACITY),
                               .minimum = cs_read(endpoint + ENDPOINT_RING_MINIMUM),
                               .queue_limit = cs_read(endpoint + ENDPOINT_QUEUE_LIMIT)};
    }
    const cs_contact *peer = &ends[name.low == domain->incarnation];
    int64_t length = lay_out(sides, side_count(name));
    if (length == 0) {
        return cs_file_corrupt(&peer->file, "a size in it is out of range");
    }
    cs_file file;
    casement_status status = cs_file_draft(&file, domain, FORMAT, length, LINK_FIRST_DIRECTION);
    for (int number = 0; number < side_count(name) && status == CASEMENT_OK; number++) {
        status = fill_side(&file, number, sides[number], names[number]);
    }
    if (status == CASEMENT_OK) {
        cs_path path;
        cs_write(file.bytes + LINK_TICKET, cs_add(peer->file.bytes + ENDPOINT_TICKETS, 1));
        status = cs_file_publish(&file, cs_link_path(&path, domain, name));
    }
    cs_file_close(&file);
    if (status == CASEMENT_OK) {
        cs_contact_signal(peer);
    }
    return status == CASEMENT_IN_USE ? CASEMENT_OK : status;
}

static casement_status map_rings(cs_link *link, int own, int peer) {
    side sides[2];
    for (int number = 0; number < 2; number++) {
        uint8_t *block = block_of(&link->file, number);
        sides[number] = (side){.capacity = cs_read(block + LINK_RING_CAPACITY),
                               .minimum = cs_read(block + LINK_RING_MINIMUM),
                               .queue_limit = cs_read(block + LINK_QUEUE_LIMIT)};
    }
    int64_t length = lay_out(sides, side_count(link->name));
    // This library's own elastic rings never fall below the nominal size.
    if (length == 0 || (sides[own].minimum != sides[own].capacity && sides[own].minimum != RING_SIZE_NOMINAL) ||
        !cs_read_name(link->peer_name, block_of(&link->file, peer) + LINK_NAME)) {
        return cs_file_corrupt(&link->file, "a size or a name in it is not valid");
    }
    casement_status status = cs_file_map(&link->file, FORMAT, length);
    if (status == CASEMENT_OK) {
        link->writer = (cs_ring_writer){.records = link->file.bytes + sides[own].offset, sides[own].capacity};
        link->writer.minimum = link->writer.size = link->writer.extent = sides[own].minimum;
        link->writer.domain = link->file.domain;
        link->writer.received = &link->reader.consumed;
        link->reader = (cs_ring_reader){.records = link->file.bytes + sides[peer].offset, sides[peer].capacity};
        link->control_out.records = link->writer.records + link->writer.capacity + LINK_COMPLETION_RING;
        link->control_in.records = link->reader.records + link->reader.capacity + LINK_COMPLETION_RING;
        link->own_status = block_of(&link->file, own) + LINK_STATUS;
        link->peer_status = block_of(&link->file, peer) + LINK_STATUS;
        link->peer_queue_limit = sides[peer].queue_limit;
        link->max_inline = cs_min(cs_ring_nominal(&link->writer) / 8, link->peer_queue_limit / 4);
        link->ticket = cs_read(link->file.bytes + LINK_TICKET);
    }
    return status;
}

static casement_status open_file(cs_link *link, cs_domain *domain) {
    int own = link->name.low != domain->incarnation;
    cs_path path;
    casement_status status = cs_file_open(&link->file, domain, cs_link_path(&path, domain, link->name));
    status = status == CASEMENT_OK ? cs_file_map(&link->file, FORMAT, LINK_FIRST_DIRECTION) : status;
    if (status != CASEMENT_OK) {
        return status;
    }
    if ((cs_load(block_of(&link->file, own) + LINK_STATUS) & LINK_ATTACHED) != 0) {
        return CASEMENT_NOT_FOUND;
    }
    status = map_rings(link, own, side_count(link->name) - 1 - own);
    cs_file_close_descriptors(&link->file);
    if (status != CASEMENT_OK) {
        return status;
    }
    // A peer that has gone may have left frames to read.
    status = cs_contact_open(&link->contact, domain, link->peer_name, link->peer_incarnation);
    return status == CASEMENT_NOT_FOUND ? CASEMENT_OK : status;
}

casement_status cs_link_open(cs_domain *domain, cs_link_name name, cs_link **link) {
    cs_link *made = calloc(1, sizeof *made);
    if (made == NULL) {
        return cs_fail_memory(&domain->error);
    }
    made->name = name;
    made->peer_incarnation = name.low == domain->incarnation ? name.high : name.low;
    made->claimed_length = -1;
    made->death_hint = -1;
    cs_list_init(&made->sending[FRAMES_USER_CLASS].queue);
    cs_list_init(&made->sending[FRAMES_LIBRARY_CLASS].queue);
    cs_list_init(&made->streaming);
    casement_status status = open_file(made, domain);
    if (status == CASEMENT_OK) {
        *link = made;
    } else {
        cs_link_close(made);
    }
    return status;
}

/* Every link has doorbell bit 0, since this library looks at them all whenever it wakes. */
void cs_link_attach(cs_link *link) {
    cs_path path;
    link->death_hint = open(cs_fifo_path(&path, link->file.domain, link->peer_incarnation),
                            O_WRONLY | O_NONBLOCK | O_CLOEXEC | O_NOFOLLOW);
    cs_set(link->own_status, LINK_ATTACHED);
    cs_link_ring_if_quiet(link);
    cs_link_check_alive(link);
}

void cs_link_close(cs_link *link) {
    if (link->handle != 0) {
        cs_clear(link->own_status, LINK_OPEN | LINK_QUIET);
        cs_set(link->own_status, LINK_RELEASED);
        cs_link_ring(link);
        if ((cs_load(link->peer_status) & LINK_RELEASED) != 0) {
            unlink(link->file.path);
        }
    }
    if (link->death_hint >= 0) {
        close(link->death_hint);
    }
    cs_file_close(&link->file);
    cs_file_close(&link->heap);
    cs_contact_close(&link->contact);
    free(link->unsent);
    free(link);
}

void cs_link_end(cs_link *link, const char *fault) {
    link->fault = link->fault != NULL ? link->fault : fault;
    link->is_drained = true;
    cs_clear(link->own_status, LINK_OPEN);
    cs_link_ring(link);
}

bool cs_link_check_alive(cs_link *link) {
    bool is_alive = cs_contact_is_alive(&link->contact);
    if (!is_alive) {
        link->has_died |= (cs_clear(link->peer_status, LINK_OPEN | LINK_QUIET) & LINK_OPEN) != 0;
        cs_set(link->peer_status, LINK_RELEASED);
    }
    return is_alive;
}

void cs_link_send_control(cs_link *link, int32_t type, int64_t word) {
    if (link->unsent_count == 0 && cs_control_try_write(&link->control_out, type, word)) {
        cs_link_ring(link);
        return;
    }
    if (link->unsent_count == link->unsent_capacity) {
        size_t capacity = 2 * link->unsent_capacity + 64;
        cs_control_word *more = realloc(link->unsent, capacity * sizeof *more);
        if (more == NULL) {
            cs_link_end(link, "this process is out of memory");
            return;
        }
        link->unsent = more;
        link->unsent_capacity = capacity;
    }
    link->unsent[link->unsent_count++] = (cs_control_word){type, word};
}

void cs_link_flush_control(cs_link *link) {
    size_t sent = 0;
    while (sent < link->unsent_count &&
           cs_control_try_write(&link->control_out, link->unsent[sent].type, link->unsent[sent].word)) {
        sent++;
    }
    if (sent > 0) {
        link->unsent_count -= sent;
        memmove(link->unsent, link->unsent + sent, link->unsent_count * sizeof *link->unsent);
        cs_link_ring(link);
    }
}

uint8_t *cs_link_heap_range(cs_link *link, int64_t offset, int64_t length) {
    cs_file *heap = &link->heap;
    cs_path path;
    if (heap->bytes == NULL) {
        cs_path_of(&path, link->file.domain, "%016" PRIx64 ".heap", link->peer_incarnation);
        if (cs_file_open(heap, link->file.domain, path.text) != CASEMENT_OK ||
            cs_file_map(heap, (cs_format){HEAP_FILE_MAGIC, HEAP_FILE_VERSION}, cs_file_length(heap)) != CASEMENT_OK) {
            cs_file_close(heap);
            return NULL;
        }
        cs_file_close_descriptors(heap);
    }
    bool is_inside = offset >= HEAP_FILE_START && length >= 0 && length <= (int64_t)heap->memory->length - offset;
    return is_inside ? heap->bytes + offset : NULL;
}
