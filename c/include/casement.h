/*
 * Casement for C and C++: messages, calls, topics and windows between the processes of one Linux host.
 *
 * Threads.  An endpoint, and all that is opened from it, is for one thread at a time. A call that overlaps another
 *           thread's has no effect, and gives CASEMENT_INVALID if it has a status. Calls that only read a name, a
 *           position or a size are not checked. The library starts no thread, so it accepts links, notices deaths and
 *           updates its counters only inside calls.
 * Errors.   A call that can fail returns a casement_status, and casement_last_error() then says why.
 * Timeouts. They are in nanoseconds. 0 does not wait, and CASEMENT_FOREVER has no limit.
 * Fork.     A child shares its parent's locks until it calls exec or exits, and until then peers cannot see the parent
 *           die. The child must not use or close the parent's endpoints. It may open its own.
 */
#ifndef CASEMENT_H
#define CASEMENT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#pragma GCC visibility push(default)

#define CASEMENT_FOREVER INT64_MAX
#define CASEMENT_ANY_TAG (-1)
#define CASEMENT_ANY_PEER 0

typedef enum casement_status {
    CASEMENT_OK,
    CASEMENT_TIMED_OUT,   /* The call has had no effect, unless it says otherwise. */
    CASEMENT_INTERRUPTED, /* As a timeout, but by a signal handler or by casement_settings.is_interrupted. */
    CASEMENT_PEER_LOST,   /* The peer has closed or died, and all that it sent has been received. */
    CASEMENT_TOO_LONG,    /* The message does not fit. */
    CASEMENT_CALL_FAILED, /* The server failed the call. The error's text has its reason. */
    CASEMENT_NOT_FOUND,   /* There is no such window to recover, or no such position in the log. */
    CASEMENT_IN_USE,      /* A live process has the name, or a limit has been reached. */
    CASEMENT_REPLACED,    /* The window has been replaced, or the subscriber evicted. */
    CASEMENT_INVALID,     /* An argument or a setting is wrong, or the call is not allowed here. */
    CASEMENT_CORRUPT,     /* A file is damaged, or is of another version. */
    CASEMENT_SYSTEM       /* A system call failed, as when the file system is full. */
} casement_status;

typedef struct casement_error {
    char text[512];
} casement_error;

/* ---- Endpoints ---- */

typedef struct casement_endpoint casement_endpoint;

typedef enum casement_wait_mode { CASEMENT_ADAPTIVE, CASEMENT_SPIN, CASEMENT_YIELD } casement_wait_mode;

/* The manual's page of settings describes the first seven. */
typedef struct casement_settings {
    char directory[2048];
    casement_wait_mode wait_mode;
    int64_t ring_size; /* 0 for elastic rings. */
    int64_t queue_limit;
    int64_t peer_limit;
    bool cross_process_copy;
    bool group_access;
    /* If set, it is asked every 40 ms of a wait, and after a signal, whether to end the wait. */
    bool (*is_interrupted)(void *context);
    void *context;
} casement_settings;

/* Gives the defaults, as changed by the CASEMENT_ variables. */
casement_status casement_default_settings(casement_settings *settings, casement_error *error);

/* Joins a domain under a name. Null settings mean the defaults. */
casement_status casement_open(const char *domain, const char *name, const casement_settings *settings,
                              casement_endpoint **endpoint, casement_error *error);

/*
 * Sends the backlog, unless none of it is taken for two seconds. Then closes the endpoint and all that is open in it.
 * Not from a handler.
 */
void casement_close(casement_endpoint *endpoint);

/* Describes the latest failure of a call on the endpoint, or on anything that was opened from it. */
const char *casement_last_error(const casement_endpoint *endpoint);

/*
 * Does pending work without waiting. Other calls do that work too, but after a burst up to 15 of them may skip it if
 * they need not wait. So a program that seldom waits or calls should make this call now and then.
 */
void casement_progress(casement_endpoint *endpoint);

/* ---- Peers ---- */

/* Names one link. It needs no freeing, and once the peer has gone every call on it gives CASEMENT_PEER_LOST. */
typedef uint64_t casement_peer;

/*
 * Waits for an endpoint of that name to exist, and links to it. Either side may start first, or both at once. Unlike
 * Java's connect, it does not wait for the other side to take up the link. What is sent until then stays in the ring.
 */
casement_status casement_connect(casement_endpoint *endpoint, const char *name, int64_t timeout, casement_peer *peer);

/* Ends a link, and discards what has not been received from it. */
void casement_disconnect(casement_endpoint *endpoint, casement_peer peer);

/* Returns null once the peer is lost. The text lasts until the endpoint's next call. */
const char *casement_peer_name(const casement_endpoint *endpoint, casement_peer peer);

bool casement_is_alive(casement_endpoint *endpoint, casement_peer peer);

/* ---- Shared memory ---- */

/* A mapping. A reference keeps its addresses usable, but not their contents. Any thread may use these two calls. */
typedef struct casement_memory casement_memory;

void casement_retain(casement_memory *memory);
void casement_release(casement_memory *memory);

/* ---- Messages and calls ---- */

typedef struct casement_message {
    casement_peer source;
    int64_t tag;
    size_t length;
    const void *bytes;       /* Valid while a handler runs. Null in a probe's result. */
    casement_memory *memory; /* What holds the bytes, if they are in shared memory. */
    int64_t call;            /* Not 0 if the sender awaits a reply, which may be sent at any later time. */
    bool has_data;           /* Whether the sender gave a word of immediate data. */
    int64_t data;
} casement_message;

/*
 * Sends a message of any length, with a tag from 0. Up to the longest claim it waits only for room, and above that
 * until the message has been received. In a message handler it never waits: what cannot be sent at once is copied to
 * a backlog. A backlog that has reached casement.queue.limit gives CASEMENT_IN_USE.
 */
casement_status casement_send(casement_endpoint *endpoint, casement_peer peer, int64_t tag, const void *bytes,
                              size_t length, int64_t timeout);

/*
 * Gives room to write a message in place, aligned to 16 bytes. The longest is an eighth of the ring, and a quarter of
 * the peer's queue limit. Nothing else can be sent to the peer until the claim has been committed or aborted.
 */
casement_status casement_claim(casement_endpoint *endpoint, casement_peer peer, int64_t tag, size_t length,
                               int64_t timeout, void **bytes);
casement_status casement_commit(casement_endpoint *endpoint, casement_peer peer);
void casement_abort(casement_endpoint *endpoint, casement_peer peer);

/*
 * Receives the earliest message that matches. One that does not fit stays queued, and is described in `message`. A
 * receive that fails may have written to `into`. Not from a message handler.
 */
casement_status casement_receive(casement_endpoint *endpoint, casement_peer source, int64_t tag, void *into,
                                 size_t capacity, int64_t timeout, casement_message *message);

/* Describes the message that a receive would take, and leaves it queued. Not from a message handler. */
casement_status casement_probe(casement_endpoint *endpoint, casement_peer source, int64_t tag, int64_t timeout,
                               casement_message *message);

typedef void casement_handler(void *context, const casement_message *message);

/*
 * Waits for a message from any peer, then passes up to `limit` to the handler, in place where it can. `count` may be
 * null. A message longer than the queue limit gives CASEMENT_TOO_LONG, and is left for a receive. While the backlog to
 * a peer is half full, that peer's messages are held back, unless its backlog to this endpoint is half full too.
 */
casement_status casement_poll(casement_endpoint *endpoint, casement_handler *handler, void *context, int limit,
                              int64_t timeout, int *count);

/*
 * Sends a question and waits for its reply, whose length it gives. A reply that does not fit is dropped. After a
 * timeout or a loss, the call may or may not have been carried out. Not from a message handler.
 */
casement_status casement_call(casement_endpoint *endpoint, casement_peer peer, int64_t tag, const void *question,
                              size_t length, void *into, size_t capacity, int64_t timeout, size_t *reply_length);

/* These two answer a message's `call`. They never wait: what cannot be sent at once is copied to the backlog. */
casement_status casement_reply(casement_endpoint *endpoint, casement_peer peer, int64_t call, const void *bytes,
                               size_t length);
casement_status casement_fail_call(casement_endpoint *endpoint, casement_peer peer, int64_t call, const char *reason);

/* ---- Topics ---- */

typedef struct casement_publisher casement_publisher;
typedef struct casement_subscriber casement_subscriber;

typedef enum casement_durability { CASEMENT_VOLATILE, CASEMENT_RECORDED, CASEMENT_SYNCED } casement_durability;

/* These must agree with the log's, if there is one. */
typedef struct casement_topic_settings {
    int64_t size; /* A power of two from 4 KiB. A message may have a thirty-second of it, and at most 8 MiB. */
    casement_durability durability;
    bool is_replicated;
    bool is_shared;
} casement_topic_settings;

/* A numbering of messages, and a place in it. With an incarnation of 0, the sequence is one of the next three. */
typedef struct casement_position {
    int64_t incarnation;
    int64_t sequence;
} casement_position;

enum { CASEMENT_OLDEST, CASEMENT_LATEST, CASEMENT_NEXT };

typedef enum casement_delivery { CASEMENT_LOSSLESS, CASEMENT_LOSSY } casement_delivery;

typedef enum casement_event_kind {
    CASEMENT_MESSAGE,
    CASEMENT_GAP,
    CASEMENT_PUBLISHER_JOINED,
    CASEMENT_PUBLISHER_CLOSED,
    CASEMENT_PUBLISHER_LOST
} casement_event_kind;

typedef struct casement_event {
    casement_event_kind kind;
    casement_position position; /* A message's own, or where a gap starts. */
    int64_t publisher;          /* Its incarnation. */
    int64_t tag;
    size_t length;
    const void *bytes;       /* Valid while the handler runs. */
    casement_memory *memory; /* What holds the bytes, if they are in shared memory. */
    int64_t missed;          /* The messages in a gap, or -1 if that is unknown. */
} casement_event;

typedef void casement_event_handler(void *context, const casement_event *event);

casement_status casement_publisher_open(casement_endpoint *endpoint, const char *topic,
                                        const casement_topic_settings *settings, casement_publisher **publisher);
void casement_publisher_close(casement_publisher *publisher);

/* Returns what events give as its `publisher`. */
int64_t casement_publisher_incarnation(const casement_publisher *publisher);

/* Waits only while a lossless subscriber or a durable topic's recorder is a whole log behind. */
casement_status casement_publish(casement_publisher *publisher, int64_t tag, const void *bytes, size_t length,
                                 int64_t timeout);
casement_status casement_publisher_claim(casement_publisher *publisher, int64_t tag, size_t length, int64_t timeout,
                                         void **bytes);
casement_status casement_publisher_commit(casement_publisher *publisher);
void casement_publisher_abort(casement_publisher *publisher);

/* Does not wait. If the topic has no log yet, the subscriber starts at the first message that it will have. */
casement_status casement_subscriber_open(casement_endpoint *endpoint, const char *topic, casement_position from,
                                         casement_delivery delivery, casement_subscriber **subscriber);

/* Not from the subscriber's own handler. */
void casement_subscriber_close(casement_subscriber *subscriber);

/* Waits for an event, then passes up to `limit` to the handler. `count` may be null. */
casement_status casement_subscriber_poll(casement_subscriber *subscriber, casement_event_handler *handler,
                                         void *context, int limit, int64_t timeout, int *count);

/* Returns where a later subscriber should start, to go on from this one. */
casement_position casement_subscriber_position(const casement_subscriber *subscriber);

/* ---- Windows ---- */

typedef struct casement_window casement_window;

typedef enum casement_lock_mode { CASEMENT_SHARED, CASEMENT_EXCLUSIVE } casement_lock_mode;

/* Creates a window of zeros. It replaces any that an earlier endpoint of this name left. */
casement_status casement_window_create(casement_endpoint *endpoint, const char *name, size_t size,
                                       casement_window **window);

/* Takes over, with its contents, a window that an earlier endpoint of this name left and that another still has open.
 */
casement_status casement_window_recover(casement_endpoint *endpoint, const char *name, casement_window **window);

casement_status casement_window_attach(casement_endpoint *endpoint, casement_peer owner, const char *name,
                                       int64_t timeout, casement_window **window);

/* A lock that it still holds passes on as if its holder had died. */
void casement_window_close(casement_window *window);

size_t casement_window_size(const casement_window *window);
void *casement_window_data(const casement_window *window);
casement_memory *casement_window_memory(const casement_window *window);

/* Puts are unordered until a flush or an unlock. */
casement_status casement_put(casement_window *window, size_t offset, const void *bytes, size_t length);
casement_status casement_get(casement_window *window, size_t offset, void *into, size_t length);
casement_status casement_flush(casement_window *window);

/* These three act on an aligned word, and are atomic with every origin's atomics and accumulates. */
casement_status casement_fetch_add(casement_window *window, size_t offset, int64_t addend, int64_t *previous);
casement_status casement_exchange(casement_window *window, size_t offset, int64_t value, int64_t *previous);
casement_status casement_compare_exchange(casement_window *window, size_t offset, int64_t expected, int64_t value,
                                          int64_t *previous);

/* Locks are granted in the order asked. `holder_died` may be null, and is true if an exclusive holder did not unlock.
 */
casement_status casement_lock(casement_window *window, casement_lock_mode mode, int64_t timeout, bool *holder_died);
casement_status casement_unlock(casement_window *window);

#pragma GCC visibility pop

#ifdef __cplusplus
}
#endif

#endif
