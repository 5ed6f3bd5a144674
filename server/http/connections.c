#include "http/connections.h"

#include <pthread.h>
#include <sys/resource.h>

#include "base/clock.h"
#include "base/memory.h"
#include "http/reject.h"
#include "os/sockets.h"

/* docs/reliability.md states these. */
enum {
    MAX_CONNECTIONS = 512,
    MIN_CONNECTIONS = 8,
    STALL_S = 5,
    MIN_CROWD = 16,

    UNCOUNTED_BYTES = 512 << 10, /* any reply may hold this much more than it is counted for */
    LARGE_BYTES = 4 << 20,
    POOL_MEGABYTES = 32,
};

typedef enum { WAITING, ANSWERING, IN_SPARE, STREAMING, DISMISSED, ACTIVITY_COUNT } activity;

/* Replies share a limit with those of their pool, so that a download delays no chart, and neither
 * delays a verdict.
 */
typedef enum { POOL_RUNS, POOL_USUAL, POOL_LARGE, POOL_COUNT, ANY_POOL = POOL_COUNT } memory_pool;

struct connection_entry {
    int fd;
    activity doing;
    bool is_sending;
    double since_s; /* of the last change to either */
    size_t index;   /* in the connections */
    memory_pool pool;
    size_t held_bytes;
};

struct connections {
    unsigned max_connections, max_answers, max_spares, max_streams;

    pthread_mutex_t lock;
    LIST(connection_entry *) entries;
    unsigned counts[ACTIVITY_COUNT];
    unsigned peak_answers;
    size_t held_bytes[POOL_COUNT];
};

/* Half of the descriptors stay free for reading the logs. */
static unsigned affordable_connections(void) {
    struct rlimit files;

    if (getrlimit(RLIMIT_NOFILE, &files) != 0 || files.rlim_cur / 2 >= MAX_CONNECTIONS)
        return MAX_CONNECTIONS;
    return files.rlim_cur / 2 > MIN_CONNECTIONS ? (unsigned)files.rlim_cur / 2 : MIN_CONNECTIONS;
}

connections *connections_new(void) {
    connections *all = must_zalloc(1, sizeof *all);

    all->max_connections = affordable_connections();
    all->max_answers = all->max_connections * 7 / 8;
    all->max_spares = all->max_connections / 16;
    all->max_streams = all->max_connections * 3 / 4;
    pthread_mutex_init(&all->lock, NULL);
    return all;
}

void connections_free(connections *all) {
    pthread_mutex_destroy(&all->lock);
    list_free(&all->entries);
    free(all);
}

unsigned connections_capacity(const connections *all) {
    return all->max_connections + all->max_connections / 2;
}

static void set_activity(connections *all, connection_entry *entry, activity next) {
    all->counts[entry->doing]--;
    all->counts[next]++;
    entry->doing = next;
    entry->is_sending = false;
    entry->since_s = clock_monotonic_s();
}

static void set_held(connections *all, connection_entry *entry, memory_pool pool, size_t bytes) {
    all->held_bytes[entry->pool] -= entry->held_bytes;
    all->held_bytes[pool] += bytes;
    entry->pool = pool;
    entry->held_bytes = bytes;
}

static response *too_many(unsigned limit, const char *what) {
    response *out = response_from_reply(reply_error(
        STATUS_UNAVAILABLE, "the limit of %u %s is reached; try again in a moment", limit, what));

    response_add_header(out, "Retry-After", "1");
    return out;
}

/* Under the lock, which keeps the socket open. Nothing here blocks. */
static void dismiss_longest_waiting(connections *all) {
    connection_entry *chosen = NULL;

    for (size_t i = 0; i < all->entries.count; i++) {
        connection_entry *each = all->entries.items[i];
        if (each->doing == WAITING && (!chosen || each->since_s < chosen->since_s))
            chosen = each;
    }
    if (!chosen)
        return;

    set_activity(all, chosen, DISMISSED);
    reject_connection(chosen->fd, too_many(all->max_connections, "connections"), 0);
}

/* Under the lock too. Returns false if no client but the asking one is stalled. */
static bool cut_off_longest_stalled(connections *all, const connection_entry *asking,
                                    memory_pool pool) {
    double earliest_s = clock_monotonic_s() - STALL_S;
    connection_entry *chosen = NULL;

    for (size_t i = 0; i < all->entries.count; i++) {
        connection_entry *each = all->entries.items[i];
        bool would_help = pool == ANY_POOL || (each->pool == pool && each->held_bytes);
        if (each != asking && would_help && each->is_sending && each->since_s < earliest_s) {
            chosen = each;
            earliest_s = each->since_s;
        }
    }
    if (!chosen)
        return false;

    set_activity(all, chosen, DISMISSED);
    set_held(all, chosen, chosen->pool, 0);
    socket_abort(chosen->fd);
    return true;
}

connection_entry *connections_join(connections *all, int fd) {
    connection_entry *entry = must_alloc(sizeof *entry);

    pthread_mutex_lock(&all->lock);
    *entry = (connection_entry){
        .fd = fd, .doing = WAITING, .since_s = clock_monotonic_s(), .index = all->entries.count};
    *list_add(&all->entries) = entry;
    all->counts[WAITING]++;
    if (all->entries.count - all->counts[DISMISSED] > all->max_connections)
        dismiss_longest_waiting(all);
    pthread_mutex_unlock(&all->lock);
    return entry;
}

void connections_leave(connections *all, connection_entry *entry) {
    pthread_mutex_lock(&all->lock);
    connection_entry *last = all->entries.items[--all->entries.count];
    all->entries.items[entry->index] = last;
    last->index = entry->index;
    all->counts[entry->doing]--;
    pthread_mutex_unlock(&all->lock);
    free(entry);
}

static bool has_place(const connections *all) {
    return all->counts[ANSWERING] + all->counts[STREAMING] < all->max_answers;
}

static bool has_spare(const connections *all) {
    return all->counts[IN_SPARE] < all->max_spares;
}

response *connections_begin_answer(connections *all, connection_entry *entry) {
    pthread_mutex_lock(&all->lock);
    bool has_room = entry->doing == WAITING && (has_place(all) || has_spare(all) ||
                                                cut_off_longest_stalled(all, entry, ANY_POOL));
    if (has_room)
        set_activity(all, entry, has_place(all) ? ANSWERING : IN_SPARE);
    pthread_mutex_unlock(&all->lock);
    return has_room ? NULL : too_many(all->max_answers, "requests at once");
}

response *connections_leave_spare(connections *all, connection_entry *entry) {
    pthread_mutex_lock(&all->lock);
    while (entry->doing == IN_SPARE) {
        if (has_place(all))
            set_activity(all, entry, ANSWERING);
        else if (!cut_off_longest_stalled(all, entry, ANY_POOL))
            break;
    }
    bool has_room = entry->doing == ANSWERING;
    pthread_mutex_unlock(&all->lock);
    return has_room ? NULL : too_many(all->max_answers, "requests at once");
}

response *connections_begin_stream(connections *all, connection_entry *entry) {
    pthread_mutex_lock(&all->lock);
    bool has_room = all->counts[STREAMING] < all->max_streams;
    if (has_room)
        set_activity(all, entry, STREAMING);
    pthread_mutex_unlock(&all->lock);
    return has_room ? NULL : too_many(all->max_streams, "event streams");
}

/* The reply's own size does not count, or one that is larger than the pool could never be sent. */
static bool make_room(connections *all, const connection_entry *entry, memory_pool pool) {
    size_t own_bytes = entry->pool == pool ? entry->held_bytes : 0;

    while (all->held_bytes[pool] - own_bytes >= (size_t)POOL_MEGABYTES << 20) {
        if (!cut_off_longest_stalled(all, entry, pool))
            return false;
    }
    return true;
}

bool connections_hold(connections *all, connection_entry *entry, api_work work, size_t bytes) {
    memory_pool pool = work == WORK_RUNS     ? POOL_RUNS
                       : bytes > LARGE_BYTES ? POOL_LARGE
                                             : POOL_USUAL;
    bool has_room = true;

    pthread_mutex_lock(&all->lock);
    if (bytes > entry->held_bytes + UNCOUNTED_BYTES) {
        has_room = entry->doing != DISMISSED && make_room(all, entry, pool);
        if (has_room)
            set_held(all, entry, pool, bytes);
    } else if (bytes < entry->held_bytes) {
        set_held(all, entry, entry->pool, bytes > UNCOUNTED_BYTES ? bytes : 0);
    }
    pthread_mutex_unlock(&all->lock);
    return has_room;
}

response *connections_lack_memory(void) {
    return too_many(POOL_MEGABYTES, "MB for large replies in progress");
}

void connections_set_sending(connections *all, connection_entry *entry, bool is_sending) {
    pthread_mutex_lock(&all->lock);
    entry->is_sending = is_sending && entry->doing != DISMISSED && entry->doing != WAITING;
    entry->since_s = clock_monotonic_s();
    pthread_mutex_unlock(&all->lock);
}

bool connections_end_answer(connections *all, connection_entry *entry) {
    pthread_mutex_lock(&all->lock);
    unsigned answers = all->counts[ANSWERING];
    bool has_halved = all->peak_answers >= MIN_CROWD && answers <= all->peak_answers / 2;
    if (has_halved || answers > all->peak_answers)
        all->peak_answers = answers;

    set_held(all, entry, entry->pool, 0);
    if (entry->doing != DISMISSED)
        set_activity(all, entry, WAITING);
    pthread_mutex_unlock(&all->lock);
    return has_halved;
}
