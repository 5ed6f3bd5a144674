#include "alerts/arrivals.h"

/* How long a run that has lost its newest events must stay so before that is believed. */
static const double REWRITE_S = 5;

/* Some logs give no finer dates. */
static const double WHOLE_SECOND_S = 1;

/* Logs that are synced from elsewhere arrive late, but not this late. */
static const double MAX_DELAY_S = 24 * 60 * 60;

/* A copy arrives faster than it was written. A log is being written now, whatever its dates, if
 * they keep our clock's pace to within this share, for this long and for this many looks.
 */
static const double PACE_TOLERANCE = 0.25, MIN_PACED_S = 2;
enum { MIN_PACED_LOOKS = 3 };

/* With no dates, a copy is known by its pieces: they are large, and follow each other at once. */
static const double MAX_PIECE_GAP_S = 1;
enum { MIN_PIECE_BYTES = 32 << 10 };

static bool is_undated(const run_view *view) {
    return view->times.first == 0 && view->times.last > 0;
}

static double last_step_of(const run_view *view) {
    return view->has_last_step ? (double)view->last_step : -INFINITY;
}

/* How far the wall clock has jumped back in between, if at all. */
static double setback_s(instant then, instant now) {
    return fmax((now.monotonic_s - then.monotonic_s) - (now.wall_s - then.wall_s), 0);
}

static bool has_trouble_by(const verdict *judged, double date) {
    for (size_t i = 0; i < judged->findings.count; i++) {
        const finding *each = &judged->findings.items[i];
        if (each->ending.count && !(each->time > date))
            return true;
    }
    return false;
}

/* The run may have moved on since the first load, so its state then is read off the dates. One that
 * turns up later may be a copy, in pieces or with a resume already on top, so only its dates tell.
 */
arrivals arrivals_begin(const report *latest, instant began, bool has_own_job, instant now) {
    const run_view *view = &latest->view;
    double start =
        began.wall_s - setback_s(began, now) - (has_own_job ? WHOLE_SECOND_S : CLOCK_TOLERANCE_S);
    arrivals made = {
        .seen = now, .written_s = -INFINITY, .last_step = -INFINITY, .old_until_step = INFINITY};

    made.is_of_own_job = has_own_job;
    if (!view->was_in_first_load) {
        made.old_until = fmax(start, now.wall_s - MAX_DELAY_S);
        return made;
    }

    /* The next writer's clock may be behind the last one's. */
    double loaded = has_own_job ? fmin(view->first_load_time, began.wall_s) : view->first_load_time;
    made.has_old_trouble = has_trouble_by(latest->judged, loaded);
    made.old_until = made.has_old_trouble ? loaded : fmin(loaded, start);
    return made;
}

/* A log that is copied over itself is empty, and then short, for a moment. Judging that would tell
 * of a recovery and a new divergence at every copy.
 */
static bool is_being_rewritten(arrivals *known, const run_view *view, instant now) {
    bool is_shorter = view->times.last < known->times.last;

    /* This may also be a new training in the old one's file, so more writes add no wait. */
    bool is_rewound = view->times.first == 0 && last_step_of(view) < known->last_step &&
                      view->restarts.count <= known->restarts;

    if ((is_shorter && view->revision != known->revision) || (is_rewound && !known->is_rewound))
        known->rewritten_until_s = now.monotonic_s + REWRITE_S;
    known->revision = view->revision;
    known->is_rewound = is_rewound;
    return (is_shorter || is_rewound) && now.monotonic_s < known->rewritten_until_s;
}

static bool keeps_pace(pace *steady, double date, instant now) {
    double elapsed_s = now.monotonic_s - steady->began_s;
    double error_s = fabs(date - steady->first_date - elapsed_s);

    if (steady->first_date == 0 || error_s > PACE_TOLERANCE * fmax(elapsed_s, MIN_PACED_S)) {
        *steady = (pace){date, now.monotonic_s, 0};
        return false;
    }
    return ++steady->looks >= MIN_PACED_LOOKS && elapsed_s >= MIN_PACED_S;
}

/* By the event's date, or by how much later that is than the one before, if that says later. */
static double when_written_s(const arrivals *known, double date, instant now) {
    double age_s = now.wall_s - date;
    if (age_s < -CLOCK_TOLERANCE_S)
        return known->has_new_events ? now.monotonic_s : -INFINITY;

    return fmax(now.monotonic_s - age_s,
                fmin(known->written_s + (date - known->newest), now.monotonic_s));
}

static void track_steps(arrivals *known, const report *latest, instant now) {
    const run_view *view = &latest->view;
    bool is_first = known->old_until_step == INFINITY;
    double step = last_step_of(view);

    if (is_first)
        known->may_be_copy = is_undated(view) && !view->was_in_first_load && !known->is_of_own_job;
    else if (view->bytes != known->bytes)
        known->may_be_copy &= known->piece_bytes >= MIN_PIECE_BYTES &&
                              now.monotonic_s - known->seen.monotonic_s <= MAX_PIECE_GAP_S;

    /* A copy may show its settings before its points. */
    if (is_first && !view->has_last_step && !view->was_in_first_load)
        return;

    bool is_all_news = is_first && known->is_of_own_job && view->first_load_time == 0;
    if (is_first || known->may_be_copy)
        known->old_until_step =
            !is_all_news && has_trouble_by(latest->judged, INFINITY) ? step : -INFINITY;
    else if (step < known->last_step || view->restarts.count > known->restarts)
        known->old_until_step = -INFINITY;

    if (view->bytes > known->bytes)
        known->piece_bytes = view->bytes - known->bytes;
    known->bytes = view->bytes;
    known->last_step = step;
    known->restarts = view->restarts.count;
    known->is_rewound = false;
}

bool arrivals_is_new(const arrivals *known, moment at) {
    return time_is_known(at.time) ? at.time > known->old_until
                                  : (double)at.step > known->old_until_step;
}

bool arrivals_update(arrivals *known, const report *latest, instant now) {
    const run_view *view = &latest->view;
    if (is_being_rewritten(known, view, now))
        return false;

    track_steps(known, latest, now);

    /* A writer on this machine has gone back with the clock. */
    double back_s = setback_s(known->seen, now);
    if (back_s > CLOCK_TOLERANCE_S && !known->has_old_trouble)
        known->old_until -= back_s;
    known->seen = now;
    known->times = view->times;

    double date = health_newest_time(&view->times, now.wall_s);
    if (date == known->newest)
        return true;

    bool is_paced = keeps_pace(&known->steady, date, now);
    if (is_paced && !known->has_old_trouble)
        known->old_until = fmin(known->old_until, known->steady.first_date);
    known->has_new_events |= view->times.latest > fmax(known->old_until, 0) &&
                             view->times.latest != view->first_load_time;

    known->written_s = when_written_s(known, date, now);
    if (is_paced)
        known->written_s = fmax(known->written_s, now.monotonic_s);
    known->newest = date;
    return true;
}
