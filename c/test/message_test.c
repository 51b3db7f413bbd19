#include "harness.h"

#include <glob.h>
#include <sys/stat.h>

enum { STOP = 999, FAIL = 13, LARGE = 700001, FLOOD = 5000 };

static const size_t lengths[] = {0, 1, 47, 48, 49, 128, 129, 4096, 32768, 32769, LARGE};
static uint8_t bytes[LARGE];
static uint8_t into[LARGE];

/* AddressSanitizer's count of the bytes that are allocated. It is null in a build without that. */
__attribute__((weak)) size_t allocated_bytes(void) __asm__("__sanitizer_get_current_allocated_bytes");

static void on_message(void *is_stopped, const casement_message *message) {
    *(bool *)is_stopped = message->tag == STOP;
    if (message->call != 0 && message->tag == FAIL) {
        EXPECT_OK(casement_fail_call(current, message->source, message->call, "unlucky"));
    } else if (message->call != 0) {
        EXPECT_OK(casement_reply(current, message->source, message->call, message->bytes, message->length));
    } else if (message->tag != STOP) {
        EXPECT_OK(casement_send(current, message->source, message->tag, message->bytes, message->length, 0));
    }
}

static void echo(casement_endpoint *me) {
    for (bool is_stopped = false; !is_stopped;) {
        EXPECT_OK(casement_poll(me, on_message, &is_stopped, 16, PATIENCE, NULL));
    }
}

static void exchange_every_length(casement_endpoint *me, casement_peer peer) {
    for (int64_t tag = 0; tag < (int64_t)(sizeof lengths / sizeof *lengths); tag++) {
        size_t length = lengths[tag];
        casement_message message;
        EXPECT_OK(casement_send(me, peer, tag, fill(bytes, tag, length), length, PATIENCE));
        EXPECT_OK(casement_receive(me, CASEMENT_ANY_PEER, CASEMENT_ANY_TAG, into, length, PATIENCE, &message));
        EXPECT(message.source == peer && message.tag == tag && message.length == length);
        EXPECT(has_pattern(into, tag, length));

        size_t reply = 0;
        EXPECT_OK(casement_call(me, peer, tag, fill(bytes, ~tag, length), length, into, LARGE, PATIENCE, &reply));
        EXPECT(reply == length && has_pattern(into, ~tag, length));
    }
}

static void messages_and_calls_of_every_length_come_back(void) {
    pid_t server = spawn("echo", echo);
    casement_endpoint *me = open_as("main");
    casement_peer peer = connect_to(me, "echo");
    exchange_every_length(me, peer);

    size_t reply = 0;
    EXPECT(casement_call(me, peer, FAIL, "", 0, into, 0, PATIENCE, &reply) == CASEMENT_CALL_FAILED);
    EXPECT(last_error_has("echo failed the call: unlucky"));
    EXPECT(casement_call(me, peer, 1, bytes, LARGE, into, 8, PATIENCE, &reply) == CASEMENT_TOO_LONG && reply == LARGE);
    exchange_every_length(me, peer);
    EXPECT_OK(casement_send(me, peer, STOP, NULL, 0, PATIENCE));
    await_success(server);
    casement_close(me);
}

static void so_they_do_in_chunks_through_tiny_rings(void) {
    settings.ring_size = 1024;
    settings.cross_process_copy = false;
    messages_and_calls_of_every_length_come_back();
}

static void flood(casement_endpoint *me, const char *other) {
    casement_peer peer = connect_to(me, other);
    casement_message message;
    for (int64_t i = 0; i < FLOOD; i++) {
        EXPECT_OK(casement_send(me, peer, i % 2, fill(bytes, i, 200), 200, PATIENCE));
    }
    for (int64_t i = 1; i != FLOOD; i = i == FLOOD - 1 ? 0 : i + 2) {
        EXPECT_OK(casement_receive(me, peer, i % 2, into, 200, PATIENCE, &message));
        EXPECT(has_pattern(into, i, 200));
    }
}

static void flood_main(casement_endpoint *me) { flood(me, "main"); }

static void two_that_send_before_they_receive_do_not_block_and_tags_match_in_order(void) {
    settings.ring_size = 4096;
    pid_t other = spawn("other", flood_main);
    flood(open_as("main"), "other");
    await_success(other);
    casement_close(current);
}

static void a_sender_waits_for_credit_and_a_send_that_times_out_is_never_seen(void) {
    settings.queue_limit = 4096;
    casement_endpoint *other = open_as("other");
    casement_endpoint *me = open_as("main");
    casement_peer peer = connect_to(me, "other");
    casement_message message;
    int64_t sent = 0;
    while (casement_send(me, peer, sent, NULL, 0, 0) == CASEMENT_OK) {
        sent++;
    }
    EXPECT(sent == 4096 / 256);
    EXPECT(casement_send(me, peer, 1, bytes, LARGE, BRIEFLY) == CASEMENT_TIMED_OUT && last_error_has("other"));
    for (int64_t i = 0; i < sent; i++) {
        EXPECT_OK(casement_receive(other, CASEMENT_ANY_PEER, CASEMENT_ANY_TAG, NULL, 0, PATIENCE, &message));
        EXPECT(message.tag == i);
    }
    EXPECT(casement_probe(other, CASEMENT_ANY_PEER, CASEMENT_ANY_TAG, 0, &message) == CASEMENT_TIMED_OUT);
    EXPECT_OK(casement_send(me, peer, 1, NULL, 0, 0));
    casement_close(other);
    casement_close(me);
}

static void a_claim_is_seen_only_once_committed_and_a_long_message_stays_queued(void) {
    casement_endpoint *me = open_as("main");
    casement_peer self = connect_to(me, "main");
    casement_message message;
    void *room = NULL;
    EXPECT(casement_claim(me, self, 1, 32769, 0, &room) == CASEMENT_TOO_LONG && last_error_has("32768"));
    EXPECT_OK(casement_claim(me, self, 1, 100, 0, &room));
    EXPECT(casement_send(me, self, 1, NULL, 0, 0) == CASEMENT_INVALID);
    casement_abort(me, self);
    EXPECT(casement_commit(me, self) == CASEMENT_INVALID);
    EXPECT(casement_send(me, self, -1, NULL, 0, 0) == CASEMENT_INVALID);

    EXPECT_OK(casement_claim(me, self, 2, 100, 0, &room));
    fill(room, 2, 100);
    EXPECT(casement_probe(me, self, CASEMENT_ANY_TAG, 0, &message) == CASEMENT_TIMED_OUT);
    EXPECT_OK(casement_commit(me, self));
    EXPECT(casement_receive(me, self, 2, into, 99, 0, &message) == CASEMENT_TOO_LONG && message.length == 100);
    EXPECT(casement_receive(me, self, 2, into, 100, 0, &message) == CASEMENT_OK && has_pattern(into, 2, 100));
    casement_close(me);
}

static void send_large(casement_endpoint *me) { casement_send(me, connect_to(me, "main"), 1, bytes, LARGE, PATIENCE); }

static void a_large_message_whose_sender_dies_never_appears(void) {
    casement_endpoint *me = open_as("main");
    pid_t sender = spawn("sender", send_large);
    casement_message message;
    EXPECT(casement_probe(me, CASEMENT_ANY_PEER, 1, PATIENCE, &message) == CASEMENT_OK && message.length == LARGE);
    kill_child(sender);
    EXPECT(casement_receive(me, message.source, 1, into, LARGE, PATIENCE, &message) == CASEMENT_PEER_LOST);
    casement_close(me);
}

static void a_loop_of_receives_that_never_wait_gets_a_message_in_chunks(void) {
    settings.cross_process_copy = false;
    casement_endpoint *me = open_as("main");
    fill(bytes, 3, LARGE);
    pid_t sender = spawn("sender", send_large);
    casement_message message;
    while (casement_receive(me, CASEMENT_ANY_PEER, 1, memset(into, 0, LARGE), LARGE, 0, &message) != CASEMENT_OK) {
    }
    EXPECT(has_pattern(into, 3, LARGE));
    await_success(sender);
    casement_close(me);
}

static void a_senders_messages_come_before_its_successors(void) {
    casement_endpoint *me = open_as("main");
    casement_message message;
    for (int64_t life = 0; life < 4; life++) {
        casement_endpoint *sender = open_as("sender");
        EXPECT_OK(casement_send(sender, connect_to(sender, "main"), life, NULL, 0, 0));
        casement_close(sender);
    }
    current = me;
    for (int64_t life = 0; life < 4; life++) {
        EXPECT_OK(casement_receive(me, CASEMENT_ANY_PEER, CASEMENT_ANY_TAG, NULL, 0, PATIENCE, &message));
        EXPECT(message.tag == life);
    }
    casement_close(me);
}

static void a_warm_endpoint_takes_no_more_memory(void) {
    casement_endpoint *me = open_as("main");
    casement_peer self = connect_to(me, "main");
    casement_message message;
    size_t warm = 0;
    for (int round = 0; round < FLOOD; round++) {
        warm = round == 1 ? allocated_bytes() : warm;
        EXPECT_OK(casement_send(me, self, 1, bytes, 100, 0));
        EXPECT_OK(casement_send(me, self, 2, bytes, 1000, 0));
        EXPECT_OK(casement_receive(me, self, 2, into, 1000, 0, &message));
        EXPECT_OK(casement_receive(me, self, 1, into, 1000, 0, &message));
    }
    EXPECT(allocated_bytes() == warm);
    casement_close(me);
}

static int64_t link_file_bytes(void) {
    char pattern[sizeof settings.directory + sizeof "/test/*.link"];
    (void)snprintf(pattern, sizeof pattern, "%s/test/*.link", settings.directory);
    glob_t found;
    struct stat file;
    EXPECT(glob(pattern, 0, NULL, &found) == 0 && stat(found.gl_pathv[0], &file) == 0);
    globfree(&found);
    return file.st_blocks * 512;
}

static void stream(casement_endpoint *me, casement_peer peer, int64_t count) {
    casement_message message;
    for (int64_t tag = 0; tag < count; tag++) {
        EXPECT_OK(casement_send(me, peer, tag, bytes, 4096, PATIENCE));
    }
    EXPECT_OK(casement_receive(me, peer, count, into, sizeof into, PATIENCE, &message));
}

static void count_streams(casement_endpoint *me) {
    casement_peer peer = connect_to(me, "main");
    casement_message message;
    for (int64_t next = 0; casement_receive(me, peer, CASEMENT_ANY_TAG, into, LARGE, PATIENCE, &message) == 0;) {
        EXPECT(message.tag == next && message.length == 4096);
        next = (next + 1) % FLOOD;
        EXPECT(next != 0 || casement_send(me, peer, FLOOD, NULL, 0, PATIENCE) == CASEMENT_OK);
    }
}

static void a_ring_grows_under_a_stream_and_shrinks_when_idle(void) {
    casement_endpoint *me = open_as("main");
    pid_t child = spawn("sink", count_streams);
    casement_peer sink = connect_to(me, "sink");
    int64_t quiet = link_file_bytes();
    casement_message message;
    for (int tries = 0; link_file_bytes() < quiet + LARGE; tries++) {
        EXPECT(tries < 1000);
        stream(me, sink, FLOOD);
    }
    for (int tries = 0; link_file_bytes() > quiet; tries++) {
        EXPECT(tries < 6000 && casement_probe(me, sink, 0, BRIEFLY, &message) == CASEMENT_TIMED_OUT);
    }
    stream(me, sink, FLOOD);
    casement_close(me);
    await_success(child);
}

static void a_peer_that_takes_no_replies_is_held_back_and_loses_none(void) {
    settings.queue_limit = 65536;
    pid_t server = spawn("echo", echo);
    casement_endpoint *deaf = open_as("deaf");
    casement_peer peer = connect_to(deaf, "echo");
    int64_t sent = 0;
    while (casement_send(deaf, peer, 1, &sent, sizeof sent, 200000000) == CASEMENT_OK) {
        sent++;
    }
    casement_endpoint *other = open_as("other");
    size_t reply = 0;
    EXPECT_OK(casement_call(other, connect_to(other, "echo"), 1, "", 0, into, 0, PATIENCE, &reply));

    for (int64_t expected = 0, number = -1; expected < sent; expected++) {
        casement_message message;
        EXPECT_OK(casement_receive(deaf, peer, 1, &number, sizeof number, PATIENCE, &message));
        EXPECT(number == expected);
    }
    EXPECT_OK(casement_send(deaf, peer, STOP, NULL, 0, PATIENCE));
    await_success(server);
    casement_close(other);
    casement_close(deaf);
}

int main(void) {
    RUN(a_ring_grows_under_a_stream_and_shrinks_when_idle);
    RUN(messages_and_calls_of_every_length_come_back);
    RUN(so_they_do_in_chunks_through_tiny_rings);
    RUN(two_that_send_before_they_receive_do_not_block_and_tags_match_in_order);
    RUN(a_sender_waits_for_credit_and_a_send_that_times_out_is_never_seen);
    RUN(a_claim_is_seen_only_once_committed_and_a_long_message_stays_queued);
    RUN(a_large_message_whose_sender_dies_never_appears);
    RUN(a_loop_of_receives_that_never_wait_gets_a_message_in_chunks);
    RUN(a_peer_that_takes_no_replies_is_held_back_and_loses_none);
    RUN(a_senders_messages_come_before_its_successors);
    if (allocated_bytes != NULL) {
        RUN(a_warm_endpoint_takes_no_more_memory);
    }
}
