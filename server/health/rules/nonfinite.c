/* Judges the series that have NaN or infinite points: is the training broken, and where did it
 * break? Only what is trained can break. Anything else that is undefined is a warning.
 */
#include <inttypes.h>

#include "base/text.h"
#include "health/rules.h"
#include "health/trouble.h"
#include "query/backscan.h"

/* What goes bad within so many of the loss's points before the loss does is part of its trouble. */
enum { MAX_LEAD_POINTS = 10 };

/* A series that has a non-finite point that counts. */
typedef struct {
    const trial_series *about;
    bool was_ever_finite, ends_badly;
    trouble end;
    bool is_left_behind; /* by a restart, from this step */
    int64_t restart_step;
} suspect;

typedef LIST(suspect) suspect_list;

/* How the trial's training losses stand, less the auxiliary ones. */
typedef struct {
    size_t count, never_finite;
    bool has_finite_total;
    const trial_series *sound_total; /* the training loss, if it is a total that ends well */
    double suspect_from; /* if one is broken, the time from which others are part of that */
} loss_state;

/* A resumed trial may not have logged this tag again yet, but it has left the trouble behind. */
static void look_for_restart(const trial *judged, suspect *each) {
    for (size_t r = 0; r < judged->runs->count; r++) {
        const moment_list *restarts = &judged->runs->items[r].restarts;
        bool may_excuse =
            r == each->about->run_index || (judged->loss && r == judged->loss->run_index);
        for (size_t i = 0; may_excuse && i < restarts->count && !each->is_left_behind; i++) {
            const moment *restart = &restarts->items[i];
            each->is_left_behind = restart->time > each->end.streak.last_time &&
                                   restart->step <= each->end.began.bad.at.step;
            each->restart_step = restart->step;
        }
    }
}

static bool has_finite_point(const trial_series *of) {
    return of->figures.nonfinite < of->figures.count;
}

/* In its own run, or in one that its own has resumed. */
static bool find_finite_point(const trial *judged, const trial_series *of) {
    bool is_resume = judged->runs->items[of->run_index].is_resume;

    for (size_t i = 0; is_resume && !has_finite_point(of) && i < judged->series.count; i++) {
        const trial_series *other = &judged->series.items[i];
        if (other->is_outdated && has_finite_point(other) &&
            strcmp(other->view->tag->text, of->view->tag->text) == 0)
            return true;
    }
    return has_finite_point(of);
}

static suspect_list find_suspects(const trial *judged, loss_state *losses) {
    suspect_list suspects = {0};

    losses->sound_total =
        judged->loss && is_training_loss(judged->loss) && judged->loss->meaning.part == PART_TOTAL
            ? judged->loss
            : NULL;

    for (size_t i = 0; i < judged->series.count; i++) {
        suspect each = {.about = &judged->series.items[i]};
        each.was_ever_finite = find_finite_point(judged, each.about);
        if (is_training_loss(each.about) && each.about->view->kind == KIND_SCALAR &&
            each.about->meaning.part != PART_AUXILIARY) {
            losses->count++;
            losses->never_finite += !each.was_ever_finite;
            losses->has_finite_total |=
                each.was_ever_finite && each.about->meaning.part == PART_TOTAL;
        }
        if (!each.about->figures.nonfinite &&
            (each.about->view->segment_count == 1 || !series_view_has_nonfinite(each.about->view)))
            continue;

        each.ends_badly = trouble_find(each.about->view, &each.end);
        if (each.ends_badly)
            look_for_restart(judged, &each);
        if (each.about->figures.nonfinite || each.ends_badly)
            *list_add(&suspects) = each;
        if (each.ends_badly && each.about == losses->sound_total)
            losses->sound_total = NULL;
    }
    return suspects;
}

static bool is_open(const suspect *each) {
    return each->ends_badly && !each->is_left_behind && !each->about->is_outdated;
}

/* What is NaN while the total goes on finite is no part of that, but a figure on the side. */
static bool is_side_loss(const suspect *each, const loss_state *losses) {
    return is_training_loss(each->about) && each->about->meaning.part != PART_TOTAL &&
           losses->sound_total &&
           losses->sound_total->figures.high_step >= each->end.began.bad.at.step;
}

/* A term that was never finite is a placeholder, beside a finite total or as many finite terms. */
static bool is_broken_loss(const suspect *each, const loss_state *losses) {
    if (!is_open(each) || !is_training_loss(each->about) || is_side_loss(each, losses))
        return false;
    if (each->was_ever_finite || each->about->meaning.part == PART_TOTAL)
        return true;
    return !losses->has_finite_total && each->about->meaning.part != PART_AUXILIARY &&
           (2 * losses->never_finite > losses->count || !losses->count ||
            text_find_ignoring_case(each->about->view->tag->text, "total"));
}

static double time_of_lead(const suspect *loss) {
    point_filter filter = filter_all();
    located_point each = loss->end.began.bad;
    backscan walk;
    int count = 0;

    filter.max_time = time_key(each.at.time);
    backscan_start(&walk, loss->about->view, &filter);
    while (count <= MAX_LEAD_POINTS && backscan_next(&walk, &each))
        count++;
    backscan_free(&walk);
    return count > MAX_LEAD_POINTS ? time_key(each.at.time) : -INFINITY;
}

static bool is_part_of_network(tag_role role) {
    return role == ROLE_LOSS || role == ROLE_GRADIENT || role == ROLE_WEIGHT ||
           role == ROLE_ACTIVATION;
}

/* Lightning's users log such a value before the training begins, to give the tag a column. */
static bool is_placeholder(const trial *judged, const suspect *each) {
    return each->about->figures.count == 1 && each->about->figures.high_step == 0 &&
           judged->is_active[each->about->run_index];
}

static bool is_error(const trial *judged, const suspect *each, const loss_state *losses) {
    bool has_lasted = each->end.unbroken >= MIN_LASTING;

    if (is_broken_loss(each, losses))
        return true;
    if (!is_open(each) || !each->end.unbroken || is_placeholder(judged, each) ||
        is_side_loss(each, losses))
        return false;
    if (is_part_of_network(each->about->meaning.role) && has_lasted && each->was_ever_finite)
        return true;
    if (losses->count && !(time_key(each->end.began.bad.at.time) >= losses->suspect_from))
        return false;
    return each->about->meaning.role == ROLE_LOSS ||
           (each->was_ever_finite && (has_lasted || !judged->is_active[each->about->run_index]));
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

static void explain_warning(buffer *message, const suspect *each) {
    const summary *sum = &each->about->figures;

    if (each->is_left_behind)
        buffer_printf(message, "; the run has since gone back to step %" PRId64,
                      each->restart_step);
    else if (each->ends_badly && each->about->is_outdated)
        buffer_puts(message, "; the training has since been resumed in another folder");
    else if (sum->nonfinite == sum->count)
        buffer_puts(message, "; never finite");
    else
        buffer_printf(message, "; %s (%" PRIu64 " bad of %" PRIu64 " points)",
                      each->end.unbroken ? "may yet recover" : "recovered", sum->nonfinite,
                      sum->count);
}

static void explain_error(buffer *message, const trouble *end) {
    if (end->is_mostly_bad && end->unbroken < MIN_LASTING)
        buffer_puts(message, "; mostly non-finite since");
    else if (end->unbroken_from != end->began.bad.at.step)
        buffer_printf(message, "; non-finite for good from step %" PRId64, end->unbroken_from);
}

static void add_finding(trial *judged, const suspect *each, bool is_broken,
                        finding_list *findings) {
    const series_view *view = each->about->view;
    bool is_scalar = view->kind == KIND_SCALAR;
    onset where = each->end.began;
    buffer message = {0};

    if (!is_broken && each->about->figures.nonfinite)
        scan_first_nonfinite(judged->walk, view, &where.bad, &where.before, &where.has_before);
    if (is_scalar)
        describe_scalar(&message, &where);
    else
        describe_values(&message, &where.bad.figures);

    size_t brief_size = message.size;
    if (is_broken)
        explain_error(&message, &each->end);
    else
        explain_warning(&message, each);

    finding *found =
        trial_add_finding(findings, each->about, (moment){where.bad.at.step, where.bad.at.time},
                          buffer_take(&message));
    found->is_error = is_broken;
    found->ending = each->end.streak;

    /* A loss scaler's overflows may come often, so only a loss lasts through lulls. */
    found->ending.is_lasting &= found->role == ROLE_LOSS || each->end.unbroken >= MIN_LASTING;
    found->brief_size = brief_size;
    found->has_value = is_scalar;
    found->value = point_value(&where.bad.at);
    found->has_previous = is_scalar && where.has_before;
    found->previous = point_value(&where.before);
    found->file = label_retain(view->segments[where.bad.segment_index].path);
    found->order = point_order(&where.bad.at);
}

void rule_nonfinite(trial *judged, finding_list *findings) {
    loss_state losses = {.suspect_from = NAN};
    suspect_list suspects = find_suspects(judged, &losses);

    for (size_t i = 0; i < suspects.count; i++) {
        if (is_broken_loss(&suspects.items[i], &losses))
            losses.suspect_from = fmin(losses.suspect_from, time_of_lead(&suspects.items[i]));
    }
    for (size_t i = 0; i < suspects.count; i++)
        add_finding(judged, &suspects.items[i], is_error(judged, &suspects.items[i], &losses),
                    findings);
    list_free(&suspects);
}
