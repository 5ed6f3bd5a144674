#include "tail/tail.h"

#include <errno.h>
#include <poll.h>

#include "base/clock.h"
#include "base/descriptor.h"
#include "base/log.h"
#include "base/memory.h"
#include "base/thread.h"
#include "tail/tree.h"

/* A writer that flushes every point would otherwise have its file opened for each of them. */
static const double MIN_GATHER_S = 0.01;

/* By default polls take at most this share of a core, within these bounds. */
static const double POLL_SHARE = 0.005, MIN_POLL_S = 1, MAX_POLL_S = 30;

/* A walk costs more as the tree grows. Spacing them keeps a burst of new folders linear. */
static const double WALK_SHARE = 0.1, MAX_WALK_PAUSE_S = 1;

/* Text logs are written all the time, and the walks for that can wait. */
static const double TEXT_WALK_SHARE = 0.005, MIN_TEXT_PAUSE_S = 0.1, MAX_TEXT_PAUSE_S = 10;

struct tail {
    const tail_options *options;
    pool *workers;
    watcher changes;
    tree *logs;
    double next_walk_s, next_text_walk_s; /* the earliest that they are allowed */
    pthread_mutex_t tree_lock; /* held while the tree is used, and taken before any other lock */
    int stop_pipe[2];
    pthread_t thread;
};

/* Returns when the next poll is due. */
static double poll_tree(tail *follower) {
    double began_s = clock_thread_cpu_s();
    tree_poll(follower->logs);

    double affordable_s = (clock_thread_cpu_s() - began_s) / POLL_SHARE;
    double chosen_s = follower->options->poll_s;
    return clock_monotonic_s() +
           (chosen_s > 0 ? chosen_s : fmin(fmax(affordable_s, MIN_POLL_S), MAX_POLL_S));
}

static void walk_tree(tail *follower) {
    double began_s = clock_thread_cpu_s();
    tree_walk(follower->logs);

    double spent_s = clock_thread_cpu_s() - began_s, now_s = clock_monotonic_s();
    follower->next_walk_s = now_s + fmin(spent_s / WALK_SHARE, MAX_WALK_PAUSE_S);
    follower->next_text_walk_s =
        now_s + fmin(fmax(spent_s / TEXT_WALK_SHARE, MIN_TEXT_PAUSE_S), MAX_TEXT_PAUSE_S);
}

static double walk_due_s(const tail *follower) {
    if (tree_needs_walk(follower->logs))
        return follower->next_walk_s;
    return tree_has_text_changes(follower->logs) ? follower->next_text_walk_s : INFINITY;
}

static void *follow(void *argument) {
    tail *follower = argument;
    tree *logs = follower->logs;
    struct pollfd waits[] = {{follower->stop_pipe[0], POLLIN, 0},
                             {follower->changes.fd, POLLIN, 0}};

    pthread_mutex_lock(&follower->tree_lock);
    double next_poll_s = poll_tree(follower);
    pool_end_first_load(follower->workers);
    while (!follower->options->is_once) {
        double due_s = fmin(walk_due_s(follower), next_poll_s);
        double wait_s = fmin(fmax(due_s - clock_monotonic_s(), 0), MAX_POLL_S);
        pthread_mutex_unlock(&follower->tree_lock);
        if (waits[1].revents)
            poll(waits, 1, (int)(1000 * fmax(follower->options->gather_s, MIN_GATHER_S)));
        int ready = poll(waits, COUNT_OF(waits), (int)ceil(wait_s * 1000));
        pthread_mutex_lock(&follower->tree_lock);
        if (ready < 0)
            continue;
        if (waits[0].revents)
            break;

        if (waits[1].revents)
            tree_take_changes(logs);
        if (clock_monotonic_s() >= next_poll_s)
            next_poll_s = poll_tree(follower);
        else if (clock_monotonic_s() >= walk_due_s(follower))
            walk_tree(follower);
    }
    pthread_mutex_unlock(&follower->tree_lock);
    return NULL;
}

static void tail_free(tail *follower) {
    pool_stop(follower->workers);
    tree_free(follower->logs);
    watcher_close(&follower->changes);
    pool_free(follower->workers);
    descriptor_close(&follower->stop_pipe[0]);
    descriptor_close(&follower->stop_pipe[1]);
    pthread_mutex_destroy(&follower->tree_lock);
    free(follower);
}

tail *tail_start(store *data, const tail_options *options) {
    pool *workers = pool_start(data);
    if (!workers)
        return NULL;

    tail *follower = must_zalloc(1, sizeof *follower);
    follower->options = options;
    follower->workers = workers;
    pthread_mutex_init(&follower->tree_lock, NULL);
    follower->changes = options->is_once || options->polls_only ? NO_WATCHER : watcher_open();
    follower->logs = tree_new((tail_context){
        .options = options, .data = data, .workers = workers, .changes = &follower->changes});

    if (!descriptor_pipe(follower->stop_pipe))
        log_message("cannot follow the logs: %s", strerror(errno));
    else if (thread_start(&follower->thread, follow, follower))
        return follower;
    tail_free(follower);
    return NULL;
}

void tail_catch_up(tail *follower, double deadline_s) {
    pthread_mutex_lock(&follower->tree_lock);
    tree_poll(follower->logs);
    pthread_mutex_unlock(&follower->tree_lock);
    pool_wait_until_idle(follower->workers, deadline_s);
}

void tail_stop(tail *follower) {
    if (!follower)
        return;

    descriptor_write(follower->stop_pipe[1], span_of("!"));
    tree_abandon(follower->logs);
    pthread_join(follower->thread, NULL);
    tail_free(follower);
}

static survey take_survey(const tail_options *options, bool lists_text_logs) {
    survey found = {.lists_text_logs = lists_text_logs};
    watcher none = NO_WATCHER;
    tree *logs = tree_new((tail_context){.options = options, .changes = &none, .surveyed = &found});

    tree_poll(logs);
    tree_free(logs);
    return found;
}

uint64_t tail_fingerprint(const tail_options *options) {
    survey found = take_survey(options, false);

    labels_free(&found.runs);
    return found.fingerprint;
}

static int compare_labels(const void *left, const void *right) {
    return strcmp((*(label *const *)left)->text, (*(label *const *)right)->text);
}

label_list tail_list_runs(const tail_options *options) {
    label_list runs = take_survey(options, true).runs;

    list_sort(&runs, compare_labels);
    return runs;
}
