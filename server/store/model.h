/* The store's own structures. Only files in store/ and query/view_*.c include this.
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
#include "sample/role.h"
#include "store/batch.h"
#include "store/join.h"
#include "store/standing.h"
#include "store/trail.h"

typedef LIST(segment *) segment_list;
typedef LIST(source *) source_list;

/* One tag's points from one file, between two of the starts among its facts. */
struct segment {
    source *source;
    label *tag;
    label *detail; /* see segment_new */
    sample_kind kind;
    uint32_t epoch; /* how many of those starts precede it */

    chunk_list chunks; /* all full, but for the last */
    moment first, last;
    int64_t low_step, high_step;
    struct series *whole; /* that it is a part of, once its file is attached */
    uint32_t place;       /* among that one's segments */
    bool has_nonfinite;
    bool declares_kind; /* see segment_declare_kind */

    /* Derived by run_settle. */
    bool may_grow; /* nothing that is derived hangs on where it ends: see growth.h */
    standing stands;

    draft *pending; /* the reading thread's alone */
};

typedef struct series {
    label *tag; /* first, for view_choice.c */
    sample_kind kind;
    uint32_t declarations; /* how many of its segments declare the kind */
    segment_list segments; /* oldest first, once settled */
    bool has_meaning;
    tag_meaning meaning; /* see series_meaning */
    trail *trail;        /* or NULL */

    /* Derived by run_settle, and kept current by growth.c. */
    uint32_t place;               /* among its run's series */
    uint64_t points;              /* superseded or not */
    int64_t high_step;            /* likewise */
    join_list *joins;             /* NULL until a query has made them */
    uint64_t grown_revision;      /* 0 unless it has grown since */
    struct series *newer, *older; /* among those that have, by that revision */
} series;

typedef LIST(series *) series_list;

typedef struct run {
    label *name;         /* first, for view_choice.c */
    source_list sources; /* oldest first, once settled */
    source_list records; /* of jobs in its folder, which are not among those */
    series_list series;  /* by tag, then kind */
    uint64_t revision;
    uint64_t declarations_revision; /* at which the kinds that its files declare last changed */
    bool was_in_first_load;
    double first_load_time; /* of its newest event then */

    /* Derived by run_settle, and kept current by growth.c. */
    bool is_settled;
    uint64_t settled_revision; /* since which its series have only grown */
    series *newest_grown;
    source_list notable; /* the sources that may be growing, or that tell of more than points */
    struct {
        uint64_t bytes;
        double last, latest; /* the highest of their times */
    } others;
    const series *guide; /* that the clocks are set by, or NULL */
    moment_list restarts;
    timeline times;
    bool has_last_step, has_many_steps;
    int64_t last_step;
    const segment *replacing; /* one that replaces a single point, and should be told of; or NULL */

    /* Derived by trials_settle. */
    label *trial;
    struct run *first_member, *next_member; /* of the trial */
    struct run *next_lender;                /* the next member whose settings the others inherit */
    bool is_of_scalars;                     /* add_scalars made it */
    data_split split;                       /* that its folder stands for */
    bool is_resume;                         /* it goes on from an earlier run of its trial */
    uint64_t trial_stamp, stamped_at;       /* in the first member alone */
} run;

struct source {
    label *path;         /* as it is opened: not clean text */
    budget *memory;      /* the store's */
    run *run;            /* NULL until it is attached */
    label *folder_below; /* instead, see store_attach_outer */
    segment_list segments;
    file_facts facts;
    uint64_t points;
    bool has_many_steps; /* in one segment */
    size_t nonfinite_segment_count;

    /* Derived by run_settle. */
    double begin, end;   /* of its writing, by the run's clock */
    double clock_offset; /* what its times lack of that clock */
    bool is_notable;
    bool is_followed;    /* another file's clock may hang on where this one ends */
    bool only_evaluates; /* it has held-out tags and no training loss, while another file has one */
    int64_t resume_step; /* the lowest at which it takes up a curve that other files have too */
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
    uint64_t origin; /* the microsecond of its making: plus a revision, no other store's number */
    size_t source_count, segment_count; /* of those that are attached */
    source_list outer_records;          /* see store_attach_outer */
    size_t record_count;                /* those, and the runs' own */
    budget *memory;                     /* has a lock of its own */
    bool are_trials_settled;
    unsigned writer_count;
    bool closed;
    removal removals[REMEMBERED_REMOVALS]; /* a ring */
    size_t removal_count;
};

static inline bool segment_is_of_machine(const segment *part) {
    return part->source->facts.is_job_record;
}

/* Expects the lock to be held. NULL if there is none. */
run *store_find_run(const store *data, const char *name);

#endif
