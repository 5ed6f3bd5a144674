#include "http/connections.h"

#include <pthread.h>
#include <sys/resource.h>

#include "base/clock.h"
#include "base/memory.h"
#include "http/reject.h"

enum { MAX_CONNECTIONS = 512, MIN_CONNECTIONS = 8 };

typedef enum { WAITING, ANSWERING, STREAMING, DISMISSED, ACTIVITY_COUNT } activity;

struct connection_entry {
    int fd;
    activity doing;
    double since_s;
    size_t index; /* in the connections */
};

struct connections {
    unsigned max_connections, max_answers, max_streams;

    pthread_mutex_t lock;
    LIST(connection_entry *) entries;
    unsigned counts[ACTIVITY_COUNT];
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
    entry->since_s = clock_monotonic_s();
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

connection_entry *connections_join(connections *all, int fd) {
    connection_entry *entry = must_alloc(sizeof *entry);

    pthread_mutex_lock(&all->lock);
    *entry = (connection_entry){fd, WAITING, clock_monotonic_s(), all->entries.count};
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

response *connections_begin_answer(connections *all, connection_entry *entry) {
    pthread_mutex_lock(&all->lock);
    bool has_room = entry->doing == WAITING &&
                    all->counts[ANSWERING] + all->counts[STREAMING] < all->max_answers;
    if (has_room)
        set_activity(all, entry, ANSWERING);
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

void connections_end_answer(connections *all, connection_entry *entry) {
    pthread_mutex_lock(&all->lock);
    if (entry->doing != DISMISSED)
        set_activity(all, entry, WAITING);
    pthread_mutex_unlock(&all->lock);
}
