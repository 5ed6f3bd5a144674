/* The store's own structures. Only files in store/ and query/view.c include this.
 *
 *     store -> run -> series -> segment -> chunk
 *               \---> source ---^
 *
 * A source is a log file, and owns its segments: when the file goes, its points go with it.
 * The store's lock guards everything here. The one exception is that the thread reading a file may
 * read that file's chunk lists without it, since no other thread changes them.
 */
#ifndef STORE_MODEL_H
#define STORE_MODEL_H

#include <pthread.h>

#include "base/label.h"
#include "store/batch.h"

typedef LIST(segment *) segment_list;

/* One tag's points from one file, between two of the starts among its facts. */
struct segment {
    source *source;
    label *tag;
    label *detail; /* see segment_new */
    sample_kind kind;
    uint32_t epoch; /* how many of those starts precede it */

    chunk_list chunks; /* all full, but for the last */
    moment first, last;
    int64_t high_step;
    uint32_t place; /* among its series' segments */
    bool has_nonfinite;
    bool declares_kind; /* see segment_declare_kind */

    /* Derived by run_settle: points from step `cutoff` on are superseded. */
    bool is_cut;
    int64_t cutoff;

    draft *pending; /* the reading thread's alone */
};

typedef struct {
    label *tag; /* first, for view.c */
    sample_kind kind;
    uint32_t declarations; /* how many of its segments declare the kind */
    segment_list segments; /* oldest first, once settled */
} series;

typedef LIST(series *) series_list;

typedef struct {
    label *name;            /* first, for view.c */
    LIST(source *) sources; /* oldest first, once settled */
    series_list series;     /* by tag, then kind */
    uint64_t revision;
    uint64_t declarations_revision; /* at which the kinds that its files declare last changed */
    bool was_in_first_load;
    double first_load_time; /* of its newest event then */

    /* Derived by run_settle. */
    uint64_t settled_revision;
    moment_list restarts;
    timeline times;
    bool has_last_step, has_many_steps;
    int64_t last_step;
} run;

struct source {
    label *path;    /* as it is opened: not clean text */
    budget *memory; /* the store's */
    run *run;       /* NULL until it is attached */
    segment_list segments;
    file_facts facts;
    uint64_t points;
};

/* Those who wait for changes are told of runs that have gone, too: the latest few thousand. */
enum { REMEMBERED_REMOVALS = 8192 };

typedef struct {
    label *run_name;
    uint64_t revision;
} removal;

struct store {
    pthread_mutex_t lock;
    pthread_cond_t changed; /* at every revision */
    pthread_cond_t settled; /* when the first load ends, and when it is closed */
    LIST(run *) runs;       /* by name */
    store_status status;
    size_t source_count, segment_count; /* of those that are attached */
    budget *memory;                     /* has a lock of its own */
    unsigned writer_count;
    bool closed;
    removal removals[REMEMBERED_REMOVALS]; /* a ring */
    size_t removal_count;
};

#endif
