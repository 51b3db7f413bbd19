/* The Open MPI contender of the comparison. It obeys the commands that ContenderProcess.java describes, and does the same
 * work as the Casement case with the same id. The arguments are the socket and a CPU for each rank. */
#define _GNU_SOURCE
#include <mpi.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <time.h>
#include <unistd.h>

#define WORLD MPI_COMM_WORLD
#define CHECK(ok) do { if (!(ok)) { fprintf(stderr, "mpi_contender: %s is false\n", #ok); MPI_Abort(WORLD, 1); } } while (0)
#if defined(__x86_64__)
#define SPIN_PAUSE() __builtin_ia32_pause()
#else
#define SPIN_PAUSE() __asm__ volatile("yield")
#endif

enum { MIB = 1 << 20, DATA = 1, TAGS = 10000, MAX_SAMPLES = 1 << 22 };
enum { PLACES = 16, STRIDE = 4096 + 256, ROUNDS_PER_PLACE = 128 };
enum { ORIGIN_ONLY = 1, WINDOW = 2, LOCK_ALL = 4, REWRITE = 8, MPI_MEMORY = 16, TWO_BLOCKS = 32 };
enum { PASSIVE = ORIGIN_ONLY | WINDOW | LOCK_ALL };

struct trial { const char *id; void (*run)(long count); long size; int flags; };

static int rank, peer;
static const struct trial *trial;
static long size, words, samples;
static int64_t *out, *in, sequence, last_mark, own_nanos, latencies[MAX_SAMPLES];
static MPI_Win window;
static void *window_memory;
static char *floor_lines;

static int64_t now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec * 1000000000L + time.tv_nsec;
}

/* Records the time since the previous call. It is called just after a send, while the message is in flight. */
static void mark_round_trip(void) {
    int64_t time = now();
    if (last_mark && samples < MAX_SAMPLES) latencies[samples++] = time - last_mark;
    last_mark = time;
}

static void stamp(int64_t *payload, int64_t value) {
    if (trial->flags & REWRITE) for (long i = 0, n = words; i < n; i++) payload[i] = value;
    else payload[0] = payload[words - 1] = value;
}

static void verify(const int64_t *payload, int64_t value) {
    int64_t difference = (payload[0] ^ value) | (payload[words - 1] ^ value);
    if (trial->flags & REWRITE) for (long i = 0, n = words; i < n; i++) difference |= payload[i] ^ value;
    CHECK(difference == 0);
}

static void send_value(int tag, int64_t value) {
    stamp(out, value);
    MPI_Send(out, size, MPI_BYTE, peer, tag, WORLD);
}

static void receive_value(int tag, int64_t value) {
    MPI_Recv(in, size, MPI_BYTE, peer, tag, WORLD, MPI_STATUS_IGNORE);
    verify(in, value);
}

static void round_trips(long count) {
    while (count--) {
        sequence++;
        if (rank) receive_value(DATA, sequence);
        send_value(DATA, sequence);
        if (!rank) { mark_round_trip(); receive_value(DATA, sequence); }
    }
}

static void stream(long count) {
    while (count--) (rank ? receive_value : send_value)(DATA, ++sequence);
}

static void put(long count) {
    while (count--) {
        stamp(out, ++sequence);
        MPI_Put(out, size, MPI_BYTE, 1, 0, size, MPI_BYTE, window);
        MPI_Win_flush(1, window);
    }
}

static void get(long count) {
    while (count--) {
        stamp(in, -1);
        MPI_Get(in, size, MPI_BYTE, 1, 0, size, MPI_BYTE, window);
        MPI_Win_flush(1, window);
        verify(in, 0);
    }
}

static void fetch_add(long count) {
    for (int64_t one = 1, before; count--; sequence++) {
        MPI_Fetch_and_op(&one, &before, MPI_INT64_T, 1, 0, MPI_SUM, window);
        MPI_Win_flush(1, window);
        CHECK(before == sequence);
    }
}

static void compare_swap(long count) {
    for (int64_t before; count--; sequence++) {
        int64_t expected = sequence, next = sequence + 1;
        MPI_Compare_and_swap(&next, &expected, &before, MPI_INT64_T, 1, 0, window);
        MPI_Win_flush(1, window);
        CHECK(before == sequence);
    }
}

static void accumulate(long count) {
    for (((double *)out)[0] = 1; count--; sequence++) {
        MPI_Accumulate(out, words, MPI_DOUBLE, 1, 0, words, MPI_DOUBLE, MPI_SUM, window);
        MPI_Win_flush(1, window);
    }
}

static void lock_put(long count) {
    while (count--) {
        stamp(out, ++sequence);
        MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 1, 0, window);
        MPI_Put(out, size, MPI_BYTE, 1, 0, size, MPI_BYTE, window);
        MPI_Win_unlock(1, window);
    }
}

static void fence(long count) { while (count--) MPI_Win_fence(0, window); }

static void barrier(long count) { while (count--) MPI_Barrier(WORLD); }

static void all_reduce(long count) {
    while (count--) {
        int64_t word = ++sequence;
        MPI_Allreduce(MPI_IN_PLACE, &word, 1, MPI_INT64_T, MPI_SUM, WORLD);
        CHECK(word == 2 * sequence);
    }
}

/* As CollectiveCases.java. The two blocks are in reverse order, but for those of a reduce-scatter, which cannot be. */
#define COLLECTIVE(name, call, contributions) \
    static void name(long count) { \
        int counts[] = {words, words}, offsets[] = {words, 0}; \
        (void)counts, (void)offsets; \
        for (int64_t i = 1; i <= count; i++) { \
            out[0] = out[words] = i; \
            call; \
            CHECK(in[0] == (contributions) * i); \
        } \
    }

COLLECTIVE(gather, MPI_Gatherv(out, words, MPI_INT64_T, in, counts, offsets, MPI_INT64_T, 0, WORLD), 1 - rank)
COLLECTIVE(scatter, MPI_Scatterv(out, counts, offsets, MPI_INT64_T, in, words, MPI_INT64_T, 0, WORLD), 1)
COLLECTIVE(all_gather, MPI_Allgatherv(out, words, MPI_INT64_T, in, counts, offsets, MPI_INT64_T, WORLD), 1)
COLLECTIVE(all_to_all, MPI_Alltoallv(out, counts, offsets, MPI_INT64_T, in, counts, offsets, MPI_INT64_T, WORLD), 1)
COLLECTIVE(scan, MPI_Scan(out, in, words, MPI_INT64_T, MPI_SUM, WORLD), 1 + rank)
COLLECTIVE(exclusive_scan, MPI_Exscan(out, in, words, MPI_INT64_T, MPI_SUM, WORLD), rank)
COLLECTIVE(reduce_scatter, MPI_Reduce_scatter(out, in, counts, MPI_INT64_T, MPI_SUM, WORLD), 2)

static void empty_probe(long count) {
    for (int found; count--;) {
        MPI_Iprobe(MPI_ANY_SOURCE, DATA, WORLD, &found, MPI_STATUS_IGNORE);
        CHECK(!found);
    }
}

/* Only the receiving is timed, once every message is queued. */
static void reverse_tags(long count) {
    for (; count > 0; count -= TAGS) {
        if (rank) {
            for (int tag = 0; tag < TAGS; tag++) send_value(tag, tag);
        } else {
            MPI_Probe(1, TAGS - 1, WORLD, MPI_STATUS_IGNORE);
            own_nanos -= now();
            for (int tag = TAGS - 1; tag >= 0; tag--) receive_value(tag, tag);
            own_nanos += now();
        }
        MPI_Barrier(WORLD);
    }
}

/* A size of 0 means that the case's id ends with the size. */
static const struct trial TRIALS[] = {
    {"round-trip.tagged", round_trips, 32, 0},
    {"rate.tagged", stream, 32, 0},
    {"large.4k", round_trips, 4096, 0},
    {"large.private", stream, MIB, 0},
    {"large.shared", stream, MIB, MPI_MEMORY},
    {"large.rewritten-private", stream, MIB, REWRITE},
    {"large.rewritten-shared", stream, MIB, REWRITE | MPI_MEMORY},
    {"window.put-flush", put, 8, PASSIVE},
    {"window.get-flush", get, 8, PASSIVE},
    {"window.fetch-add", fetch_add, 8, PASSIVE},
    {"window.compare-swap", compare_swap, 8, PASSIVE},
    {"window.lock-put", lock_put, 8, ORIGIN_ONLY | WINDOW},
    {"window.bulk-put", put, MIB, PASSIVE},
    {"window.bulk-get", get, MIB, PASSIVE},
    {"window.bulk-accumulate", accumulate, MIB, PASSIVE},
    {"group.barrier", barrier, 8, 0},
    {"epoch.bare-fence", fence, 8, WINDOW},
    {"group.all-reduce", all_reduce, 8, 0},
    {"scale.empty-probe", empty_probe, 8, ORIGIN_ONLY},
    {"scale.reverse", reverse_tags, 8, 0},
    {"collective.gather.", gather, 0, TWO_BLOCKS},
    {"collective.scatter.", scatter, 0, TWO_BLOCKS},
    {"collective.all-gather.", all_gather, 0, TWO_BLOCKS},
    {"collective.all-to-all.", all_to_all, 0, TWO_BLOCKS},
    {"collective.scan.", scan, 0, TWO_BLOCKS},
    {"collective.exclusive-scan.", exclusive_scan, 0, TWO_BLOCKS},
    {"collective.reduce-scatter.", reduce_scatter, 0, TWO_BLOCKS},
    {"sweep.round-trip.", round_trips, 0, 0},
    {"sweep.stream.", stream, 0, 0},
};

static void set_up(const char *id) {
    for (trial = TRIALS; strncmp(id, trial->id, strlen(trial->id)); trial++) {
        CHECK(trial + 1 < TRIALS + sizeof TRIALS / sizeof *TRIALS);
    }
    size = trial->size ? trial->size : atol(id + strlen(trial->id));
    words = size / 8;
    sequence = 0;
    long pages = (size * (trial->flags & TWO_BLOCKS ? 2 : 1) + 4095) & ~4095L;
    if (trial->flags & MPI_MEMORY) MPI_Alloc_mem(pages, MPI_INFO_NULL, &out);
    else out = aligned_alloc(4096, pages);
    in = aligned_alloc(4096, pages);
    /* Writing the pages stops them from sharing one zero page. The compiler would turn memset into calloc. */
    explicit_bzero(out, pages);
    explicit_bzero(in, pages);
    if (trial->flags & WINDOW) {
        MPI_Win_allocate(pages, 1, MPI_INFO_NULL, WORLD, &window_memory, &window);
        MPI_Win_lock(MPI_LOCK_EXCLUSIVE, rank, 0, window);
        memset(window_memory, 0, pages);
        MPI_Win_unlock(rank, window);
        MPI_Barrier(WORLD);
    }
    if (trial->flags & LOCK_ALL) MPI_Win_lock_all(0, window);
    /* With UCX a lock needs its target to make progress, so neither rank may go back to its socket yet. */
    MPI_Barrier(WORLD);
}

/* The target checks that its memory holds what the origin's operations should have left. */
static void tear_down(void) {
    if (trial->flags & LOCK_ALL) MPI_Win_unlock_all(window);
    if (trial->run == fence) MPI_Win_fence(MPI_MODE_NOSUCCEED, window);
    MPI_Bcast(&sequence, 1, MPI_INT64_T, 0, WORLD);
    if (rank && trial->flags & WINDOW && trial->run != fence) {
        MPI_Win_lock(MPI_LOCK_EXCLUSIVE, rank, 0, window);
        if (trial->run == accumulate) CHECK(*(double *)window_memory == sequence);
        else verify(window_memory, sequence);
        MPI_Win_unlock(rank, window);
    }
    if (trial->flags & WINDOW) MPI_Win_free(&window);
    if (trial->flags & MPI_MEMORY) MPI_Free_mem(out);
    else free(out);
    free(in);
}

/* Measures the floor in the same way as Floor.java. */
static double measure_floor(void) {
    enum { ROUNDS = PLACES * ROUNDS_PER_PLACE };
    static long value;
    int64_t start = 0;
    for (int i = -ROUNDS / 8; i < ROUNDS; i++) {
        if (i == 0) start = now();
        char *place = floor_lines + ++value / ROUNDS_PER_PLACE % PLACES * STRIDE;
        atomic_long *own = (atomic_long *)(place + 128 * rank), *other = (atomic_long *)(place + 128 * peer);
        if (!rank) atomic_store_explicit(own, value, memory_order_release);
        while (atomic_load_explicit(other, memory_order_acquire) != value) SPIN_PAUSE();
        if (rank) atomic_store_explicit(own, value, memory_order_release);
    }
    return (double)(now() - start) / ROUNDS;
}

static double time_run(long count) {
    MPI_Barrier(WORLD);
    last_mark = own_nanos = 0;
    int64_t start = now();
    if (!rank || !(trial->flags & ORIGIN_ONLY)) trial->run(count);
    int64_t nanos = trial->run == reverse_tags ? own_nanos : now() - start;
    MPI_Barrier(WORLD);
    return (double)nanos / count;
}

static int ascending(const void *one, const void *other) {
    int64_t a = *(const int64_t *)one, b = *(const int64_t *)other;
    return (a > b) - (a < b);
}

static void answer_percentiles(FILE *answers, char *wanted) {
    qsort(latencies, samples, sizeof *latencies, ascending);
    for (char *word = strtok(wanted, " \n"); word; word = strtok(NULL, " \n")) {
        fprintf(answers, "%ld ", samples ? latencies[(long)((samples - 1) * atof(word) / 100)] : 0);
    }
}

static void execute(char *command, FILE *answers) {
    char id[64];
    long count;
    if (sscanf(command, "case %63s", id) == 1) {
        if (trial) tear_down();
        set_up(id);
        fprintf(answers, "%d", trial->run == reverse_tags ? TAGS : 1);
    } else if (sscanf(command, "warm %ld", &count) == 1) {
        fprintf(answers, "%f 0", time_run(count));
        samples = 0;
    } else if (sscanf(command, "time %ld", &count) == 1) {
        time_run(trial->run == reverse_tags ? TAGS : count / 8 + 1);
        samples = 0;
        double before = measure_floor(), nanos = time_run(count);
        fprintf(answers, "%f 0 %f %f", nanos, before, measure_floor());
    } else {
        answer_percentiles(answers, command + strlen("percentiles"));
    }
    fputc('\n', answers);
    fflush(answers);
}

static void map_floor(void) {
    MPI_Win lines;
    MPI_Aint length;
    int unit;
    MPI_Win_allocate_shared(rank ? 0 : (PLACES + 1) * STRIDE, 1, MPI_INFO_NULL, WORLD, &floor_lines, &lines);
    MPI_Win_shared_query(lines, 0, &length, &unit, &floor_lines);
    if (!rank) memset(floor_lines, 0, length);
    floor_lines += -(uintptr_t)floor_lines & 127;
    MPI_Barrier(WORLD);
}

int main(int argument_count, char **arguments) {
    MPI_Init(&argument_count, &arguments);
    MPI_Comm_rank(WORLD, &rank);
    peer = 1 - rank;
    cpu_set_t cpu;
    CPU_ZERO(&cpu);
    CPU_SET(atoi(arguments[2 + rank]), &cpu);
    CHECK(sched_setaffinity(0, sizeof cpu, &cpu) == 0);
    map_floor();
    memset(latencies, 1, sizeof latencies);

    struct sockaddr_un address = {.sun_family = AF_UNIX};
    strncpy(address.sun_path, arguments[1], sizeof address.sun_path - 1);
    int descriptor = socket(AF_UNIX, SOCK_STREAM, 0);
    CHECK(connect(descriptor, (struct sockaddr *)&address, sizeof address) == 0);
    FILE *commands = fdopen(descriptor, "r"), *answers = fdopen(dup(descriptor), "w");
    char version[MPI_MAX_LIBRARY_VERSION_STRING], command[1024];
    int version_length;
    MPI_Get_library_version(version, &version_length);
    fprintf(answers, "%d %s\n", rank, strtok(version, ",\n"));
    fflush(answers);
    while (fgets(command, sizeof command, commands)) execute(command, answers);
    if (trial) tear_down();
    return MPI_Finalize();
}
