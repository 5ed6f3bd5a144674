/* Finds the runs under some paths, loads them into a store, and keeps the store up to date. */
#ifndef TAIL_TAIL_H
#define TAIL_TAIL_H

#include "cache/cache.h"
#include "query/selection.h"
#include "store/store.h"

typedef struct {
    string_list paths;    /* folders or log files, which need not exist yet */
    string_list names;    /* what the runs of each path are put under; NULL or absent if nothing */
    string_list excludes; /* patterns for a folder's name, or for its run's */
    string_list includes; /* patterns for text logs that are read wherever they are */
    bool skips_text_logs; /* all but those, and those among the paths */
    double quiet_after_s; /* a text log that has not changed for so long has ended */
    double poll_s;        /* 0 to choose by what a poll costs */
    double gather_s;      /* how long changes may wait to be read together; 0 for a moment */
    bool polls_only;      /* do without inotify */
    bool is_once;         /* load what is there, and follow nothing */
    bool is_silent;       /* damage leaves its notice, but is not logged */
    cache *kept;          /* or NULL */

    /* For answering one request cheaply. Other runs show with no points, so that a wrong name still
     * gets its suggestions. Every tag is read, since each can tell where another was superseded.
     */
    name_filter runs;
} tail_options;

typedef struct tail tail;

/* Returns at once, and loads in the background. The options are borrowed until tail_stop. Returns
 * NULL, with the reason logged, if it cannot start.
 */
tail *tail_start(store *data, const tail_options *options);

/* Waits until what is in the files now has been read, or until that time of the monotonic clock. */
void tail_catch_up(tail *follower, double deadline_s);

/* Leaves the store empty. Accepts NULL. */
void tail_stop(tail *follower);

/* A number that changes whenever loading would give another result. It opens no file, and goes by
 * names, sizes and times.
 */
uint64_t tail_fingerprint(const tail_options *options);

/* The run of each log file, in order of name. It reads only what tells a text log from other files.
 */
label_list tail_list_runs(const tail_options *options);

#endif
