/* Judges a series that has NaN or infinite points: has it diverged, and where did that begin? */
#include <inttypes.h>

#include "health/rules.h"
#include "query/backscan.h"

/* Gradients overflow, look finite for a few steps, and overflow again. That is one trouble. */
enum { MAX_LULL = 10 };

/* A non-finite point, with the point before it. */
typedef struct {
    located_point bad;
    bool has_before;
    point before;
} onset;

/* The trouble that a series ends in. */
typedef struct {
    onset began;
    int64_t unbroken_from; /* the step from which every point is non-finite */
    bad_streak unbroken;
} ending;

/* Takes the points of the streak from the last to the first. `recent` is scratch. */
static void lengthen(bad_streak *unbroken, double time, double recent[MIN_LASTING]) {
    recent[unbroken->count++ % MIN_LASTING] = time;
    if (unbroken->count == 1)
        unbroken->last_time = time;
    if (unbroken->count == MIN_LASTING)
        unbroken->lasting_from = time;
    if (unbroken->count >= MIN_LASTING)
        unbroken->became_lasting = recent[unbroken->count % MIN_LASTING];
}

/* Returns false if the series ends in a finite point. */
static bool trace_ending(const series_view *view, ending *end) {
    point_filter all = filter_all();
    located_point each;
    backscan walk;
    double recent[MIN_LASTING];
    int lull = 0;
    bool had_lull = false;

    *end = (ending){0};
    backscan_start(&walk, view, &all);
    while (lull <= MAX_LULL && backscan_next(&walk, &each)) {
        if (point_is_nonfinite(&each.at)) {
            end->began = (onset){.bad = each};
            lull = 0;
            if (!had_lull) {
                lengthen(&end->unbroken, each.at.time, recent);
                end->unbroken_from = each.at.step;
            }
        } else if (!end->unbroken.count) {
            break;
        } else if (lull++ == 0) {
            end->began.before = each.at;
            end->began.has_before = had_lull = true;
        }
    }
    backscan_free(&walk);
    return end->unbroken.count > 0;
}

/* A resumed run may not have logged this tag again yet, but it has left the trouble behind. */
static const moment *restart_before(const run_view *owner, const ending *end) {
    for (size_t i = 0; i < owner->restarts.count; i++) {
        const moment *restart = &owner->restarts.items[i];
        if (restart->time > end->unbroken.last_time && restart->step <= end->began.bad.at.step)
            return restart;
    }
    return NULL;
}

static void describe_scalar(buffer *out, const onset *where) {
    double value = number_to_double(point_value(&where->bad.at));

    buffer_puts(out, number_nonfinite_name(value));
    if (where->has_before)
        buffer_printf(out, " (was %.4g)", number_to_double(point_value(&where->before)));
}

static void describe_values(buffer *out, const tally *figures) {
    const double counts[] = {figures->nan, figures->pos_inf, figures->neg_inf};
    const char *const names[] = {"NaN", "+Inf", "-Inf"};
    const char *separator = ": ";

    if (!(figures->unbinned > 0)) {
        buffer_puts(out, "non-finite values, count not recorded");
        return;
    }

    buffer_printf(out, "%.0f of %.0f values non-finite", figures->unbinned, figures->count);
    for (size_t i = 0; i < sizeof counts / sizeof *counts; i++) {
        if (counts[i] > 0) {
            buffer_printf(out, "%s%.0f %s", separator, counts[i], names[i]);
            separator = ", ";
        }
    }
}

/* Fills in the finding, and starts its message. */
static void locate(finding *found, buffer *message, const series_view *view, const onset *where) {
    bool is_scalar = view->kind == KIND_SCALAR;

    *found = (finding){.tag = label_retain(view->tag),
                       .role = role_guess(view->tag->text, view->kind).role,
                       .step = where->bad.at.step,
                       .time = where->bad.at.time,
                       .has_value = is_scalar,
                       .value = point_value(&where->bad.at),
                       .has_previous = is_scalar && where->has_before,
                       .previous = point_value(&where->before),
                       .file = label_retain(view->segments[where->bad.segment_index].path),
                       .order = point_order(&where->bad.at)};
    if (is_scalar)
        describe_scalar(message, where);
    else
        describe_values(message, &where->bad.figures);
    found->brief_size = message->size;
}

static void explain_warning(buffer *message, const summary *sum, const ending *end,
                            const moment *restart) {
    if (restart)
        buffer_printf(message, "; the run has since gone back to step %" PRId64, restart->step);
    else if (sum->nonfinite == sum->count)
        buffer_puts(message, "; never finite");
    else
        buffer_printf(message, "; %s (%" PRIu64 " bad of %" PRIu64 " points)",
                      end->unbroken.count ? "may yet recover" : "recovered", sum->nonfinite,
                      sum->count);
}

/* Returns false if no non-finite point of the series counts. */
static bool judge_series(const subject *judged, const series_view *view, finding *found) {
    scan *walk = judged->walk;
    point_filter all = filter_all();
    summary sum = scan_summarize(walk, view, &all);
    if (!sum.nonfinite)
        return false;

    ending end;
    bool ends_badly = trace_ending(view, &end);
    const moment *restart = ends_badly ? restart_before(judged->run, &end) : NULL;
    bool is_loss = role_guess(view->tag->text, view->kind).role == ROLE_LOSS;
    bool has_lasted =
        sum.nonfinite < sum.count && (end.unbroken.count >= MIN_LASTING || !judged->is_active);
    buffer message = {0};

    if (ends_badly && !restart && (is_loss || has_lasted)) {
        locate(found, &message, view, &end.began);
        found->is_error = true;
        found->ending = end.unbroken;
        if (end.unbroken_from != found->step)
            buffer_printf(&message, "; non-finite for good from step %" PRId64, end.unbroken_from);
    } else {
        onset first = {0};
        scan_first_nonfinite(walk, view, &first.bad, &first.before, &first.has_before);
        locate(found, &message, view, &first);
        explain_warning(&message, &sum, &end, restart);
    }
    found->message = buffer_take(&message);
    return true;
}

void rule_nonfinite(const subject *judged, finding_list *findings) {
    for (size_t i = 0; i < judged->run->series.count; i++) {
        finding found;
        if (judge_series(judged, &judged->run->series.items[i], &found))
            *list_add(findings) = found;
    }
}
