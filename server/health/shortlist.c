#include "health/shortlist.h"

#include "base/memory.h"
#include "health/progress.h"
#include "health/rules.h"

enum { MIN_SERIES = 64 };

/* A run's progress_counter. It has no points if there is none. */
typedef struct {
    uint32_t place;
    uint64_t points;
} counter;

typedef struct {
    finding_kind kind;
    series_place about;
    moment at;
    char *message;
} layer_note;

struct shortlist {
    atomic_uint references;
    trial_focus focus;
    LIST(counter) counters; /* one for each run */

    unsigned applied; /* FINDING_BITs */
    bool has_layers;  /* a rule has weighed them all */
    LIST(layer_note) layer_notes;
};

static series_place place_of(const trial_series *each) {
    return (series_place){each->run_index, each->view->place};
}

static int compare_places(const void *left, const void *right) {
    const series_place *a = left, *b = right;
    return a->run_index != b->run_index ? COMPARE(a->run_index, b->run_index)
                                        : COMPARE(a->place, b->place);
}

/* Accepts NULL. */
static void keep(shortlist *made, const trial_series *each) {
    if (each)
        *list_add(&made->focus.places) = place_of(each);
}

static bool is_always_weighed(const trial_series *each) {
    return each->meaning.role == ROLE_LOSS || each->meaning.may_be_loss || each->meaning.is_game ||
           series_view_has_nonfinite(each->view);
}

/* Counts only rise and ranges only widen, so a series that has lost to another and has not grown
 * since would lose again.
 */
static void keep_winners(shortlist *made, const trial *judged) {
    const trial_series *scalar = NULL, *least = NULL, *greatest = NULL;

    for (size_t i = 0; i < judged->series.count; i++) {
        const trial_series *each = &judged->series.items[i];
        layer_part part;
        keep(made, is_always_weighed(each) ? each : NULL);
        scalar = each->view->kind == KIND_SCALAR ? each : scalar;
        if (each->meaning.role != ROLE_GRADIENT || !layer_part_of(each, &part))
            continue;

        if (!least ||
            number_to_double(each->figures.min.value) < number_to_double(least->figures.min.value))
            least = each;
        if (!greatest || number_to_double(each->figures.max.value) >
                             number_to_double(greatest->figures.max.value))
            greatest = each;
    }

    keep(made, scalar);
    keep(made, least);
    keep(made, greatest);
    keep(made, judged->score);
    keep(made, judged->rate);
    keep(made, judged->gradient);
    keep(made, judged->longest);
}

static counter counter_of(const trial_series *each) {
    return each ? (counter){each->view->place, each->figures.count} : (counter){0};
}

static void keep_progress(shortlist *made, const trial *judged, size_t run_index) {
    const series_view_list *views = &judged->runs->items[run_index].series;
    const trial_series *counting = progress_counter(judged, run_index);

    keep(made, counting);
    *list_add(&made->counters) = counter_of(counting);
    for (size_t i = 0; i < views->count; i++) {
        if (progress_counts_epochs(&views->items[i]))
            *list_add(&made->focus.places) = (series_place){run_index, views->items[i].place};
    }
}

static void sort_places(trial_focus *focus) {
    series_place *places = focus->places.items;
    size_t kept = 0;

    list_sort(&focus->places, compare_places);
    for (size_t i = 0; i < focus->places.count; i++) {
        if (!kept || compare_places(&places[kept - 1], &places[i]) != 0)
            places[kept++] = places[i];
    }
    focus->places.count = kept;
}

/* Which runs a resume in another folder has left behind goes by their times, and so by growth. */
shortlist *shortlist_make(const trial *judged, const finding_list *findings) {
    if (judged->resumed_at > 0 || (!judged->earlier && judged->series.count < MIN_SERIES))
        return NULL;

    shortlist *made = must_zalloc(1, sizeof *made);
    atomic_init(&made->references, 1);
    made->applied = judged->applied;
    made->has_layers = judged->has_layers || (judged->earlier && judged->earlier->has_layers);
    made->focus.makeup = judged->runs->items[0].makeup;

    keep_winners(made, judged);
    for (size_t i = 0; i < judged->runs->count; i++) {
        uint64_t revision = judged->runs->items[i].revision;
        made->focus.revision = revision > made->focus.revision ? revision : made->focus.revision;
        keep_progress(made, judged, i);
    }
    for (size_t i = 0; i < findings->count; i++) {
        const finding *each = &findings->items[i];
        keep(made, each->about);
        if (FINDING_BIT(each->kind) & LAYER_RULES)
            *list_add(&made->layer_notes) =
                (layer_note){each->kind, place_of(each->about), (moment){each->step, each->time},
                             must_strdup(each->message)};
    }
    sort_places(&made->focus);
    return made;
}

shortlist *shortlist_retain(shortlist *shared) {
    if (shared)
        atomic_fetch_add_explicit(&shared->references, 1, memory_order_relaxed);
    return shared;
}

void shortlist_release(shortlist *shared) {
    if (!shared || atomic_fetch_sub(&shared->references, 1) > 1)
        return;

    for (size_t i = 0; i < shared->layer_notes.count; i++)
        free(shared->layer_notes.items[i].message);
    list_free(&shared->layer_notes);
    list_free(&shared->counters);
    list_free(&shared->focus.places);
    free(shared);
}

const trial_focus *shortlist_focus(const shortlist *of) {
    return of ? &of->focus : NULL;
}

static bool has_layer_grown(const trial *judged) {
    for (size_t i = 0; i < judged->series.count; i++) {
        const trial_series *each = &judged->series.items[i];
        layer_part part;
        if (each->view->grown_revision > judged->earlier->focus.revision &&
            layer_part_of(each, &part))
            return true;
    }
    return false;
}

static int compare_place_to_series(const void *place, const void *item) {
    series_place own = place_of(item);
    return compare_places(place, &own);
}

bool shortlist_recall_layers(trial *judged, finding_kind kind, finding_list *findings) {
    const shortlist *earlier = judged->earlier;
    if (!earlier->has_layers)
        return false;

    for (size_t i = 0, index; i < earlier->layer_notes.count; i++) {
        const layer_note *each = &earlier->layer_notes.items[i];
        if (each->kind == kind &&
            list_search(&judged->series, &each->about, compare_place_to_series, &index))
            trial_add_finding(findings, &judged->series.items[index], each->at,
                              must_strdup(each->message));
    }
    return true;
}

bool shortlist_has_sufficed(const trial *judged) {
    const shortlist *earlier = judged->earlier;
    unsigned applied = judged->applied & LAYER_RULES;

    if (judged->has_layers || applied & ~earlier->applied ||
        (applied && earlier->has_layers && has_layer_grown(judged)))
        return false;

    /* A counter that has fallen behind may leave its place to a shorter one. */
    for (size_t i = 0; i < earlier->counters.count; i++) {
        counter was = earlier->counters.items[i], now = counter_of(progress_counter(judged, i));
        if (now.points <= was.points && (now.place != was.place || now.points != was.points))
            return false;
    }
    return true;
}
