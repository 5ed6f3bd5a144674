/* Views of the store. Each is taken in one instant under the lock, holds references and no
 * copies of points, and stays valid whatever then happens to the files. Lists come sorted by run,
 * then tag, then kind.
 */
#ifndef QUERY_VIEW_H
#define QUERY_VIEW_H

#include "query/selection.h"
#include "sample/role.h"
#include "store/chunk.h"
#include "store/standing.h"
#include "store/store.h"
#include "store/trail.h"

typedef struct {
    label *path; /* of its file */
    chunk **chunks;
    size_t chunk_count;
    int64_t last_step;  /* of the point written last */
    bool has_nonfinite; /* superseded or not */
    standing stands;
    uint64_t skip; /* how many of its first points to leave out: see backscan_keep_newest */
} segment_view;

typedef struct {
    label *run, *tag;
    label *detail; /* see segment_new */
    sample_kind kind;
    double run_start;       /* the origin of the relative axis */
    segment_view *segments; /* oldest first */
    size_t segment_count;
    size_t first_segment_number; /* 0, unless the series was split */
    uint32_t place;              /* among its run's series */
    uint64_t settled_revision;   /* since which its run's series have only grown */
    uint64_t grown_revision;     /* at which it last did, or 0 */
    bool lacks_joins;            /* only while it is being taken */
    trail *trail;                /* NULL, but see smoothing_prepare */
} series_view;

typedef LIST(series_view) series_view_list;

/* One point of a series_view. */
typedef struct {
    point at;
    tally figures; /* unless it is a scalar */
    size_t segment_index;
    uint64_t position; /* in its segment; from a backscan only */
} located_point;

typedef struct {
    label *name;
    uint64_t revision;

    label *trial;
    uint64_t trial_stamp; /* changes whenever a run of the trial does */
    data_split split;     /* that its folder stands for */
    bool is_resume;       /* it goes on from an earlier run of its trial */
    bool is_of_scalars;   /* add_scalars made it, so its split says more than its tag */

    bool has_job;        /* see view_job */
    bool is_only_record; /* its folder has a job's record, and no log */
    bool is_loading;     /* one of its files is still being read */
    bool was_in_first_load;
    double first_load_time; /* of its newest event when the first load ended */
    timeline times;
    outcome outcome;               /* its files' latest, unless it has logged since */
    bool is_ending_told_elsewhere; /* its job went on to another trial, which raises the alert */
    uint64_t bytes;                /* of its files */
    bool has_last_step, has_many_steps;
    int64_t last_step;
    moment_list restarts;
    hparam_list hparams; /* its own, over those of its trial's other runs; see `with_hparams` */
    notice_list notices;
    series_view_list series; /* from view_trial alone: those that hold numbers */

    /* From view_trial alone: the `system/…` series of the job that wrote or is writing the run, for
     * that attempt only. They may be another run's, and are never among `series`.
     */
    series_view_list machine;

    /* From view_trial alone: see trial_focus. */
    uint64_t makeup;
    bool is_narrowed;
} run_view;

typedef LIST(run_view) run_view_list;

typedef struct {
    label *tag;
    sample_kind kind;
    size_t runs;
    uint64_t points;   /* the most that one of those has, superseded or not */
    int64_t last_step; /* the highest that any has */
} tag_view;

typedef LIST(tag_view) tag_view_list;

series_view_list view_series(store *data, const selection *which);
bool series_view_has_nonfinite(const series_view *view); /* superseded or not */
void series_view_free(series_view *view);
void series_views_free(series_view_list *views);

/* The trail that the view's series keeps, for the caller to release, or NULL. */
trail *view_recall_trail(store *data, const series_view *view);
void view_keep_trail(store *data, const series_view *view);

/* Replaces each view by one for each of its segments. */
void series_views_split(series_view_list *views);

/* A tag filter keeps the runs that have such a tag. `now` is for the notice about wrong clocks. */
run_view_list view_runs(store *data, const selection *which, double now);

typedef struct {
    size_t run_index;
    uint32_t place;
} series_place;

/* A trial keeps its makeup for as long as its series only grow longer. No series then changes its
 * place, and no point is superseded or comes back.
 */
typedef struct {
    uint64_t makeup, revision;
    LIST(series_place) places; /* by run */
} trial_focus;

/* The runs of the named one's trial, with their series. Empty if there is no such run. `focus` may
 * be NULL. If the trial still has its makeup, the views are narrowed to the series in its places
 * and those that have grown since its revision.
 */
run_view_list view_trial(store *data, const char *run_name, const trial_focus *focus, double now);

void run_view_free(run_view *view);
void run_views_free(run_view_list *views);

tag_view_list view_tags(store *data, const selection *which);

/* What a list of tags is narrowed to. */
typedef struct {
    /* Only so many series of each run: those with no digit in their tags, then the other losses and
     * scores, then the rest. 0 for all.
     */
    size_t top;

    /* An earlier list's cursor, or 0. If the runs' series have only grown since, and no more than
     * `top` of any run, just those are counted.
     */
    int64_t since;
} tag_limits;

typedef struct {
    tag_view_list tags;
    size_t left_out; /* how many series `top` has */
    bool is_of_changes;
    uint64_t cursor;
} tag_listing;

tag_listing view_some_tags(store *data, const selection *which, tag_limits limits);
void tag_views_free(tag_view_list *views);

/* The job that wrote a run, or is writing it. */
typedef struct {
    label *record_path; /* for the caller to release; NULL if there is no such job */
    double began;
    bool has_successor; /* another has begun in its folder since it ended */
} job_view;

job_view view_job(store *data, const char *run_name);

/* A run's logs that are not empty. A job's record is no log. */
typedef struct {
    label *name;
    label_list paths;
    uint64_t bytes;
} log_files;

typedef LIST(log_files) log_files_list;

log_files_list view_log_files(store *data);
void log_files_free(log_files_list *views);

/* The names of the selected runs alone, whatever their tags. */
label_list view_run_names(store *data, const name_filter *runs);

/* An event that is further ahead of this machine's clock than this has a wrong time. */
enum { CLOCK_TOLERANCE_S = 60 };

#endif
