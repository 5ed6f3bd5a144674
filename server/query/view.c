#include "query/view.h"

#include <inttypes.h>

#include "base/map.h"
#include "base/memory.h"
#include "query/joining.h"
#include "store/jobs.h"
#include "store/series.h"
#include "store/settle.h"
#include "store/trials.h"

/* Runs and series both start with their name, and both are kept sorted by it. */
typedef struct {
    label *name;
} named;

static const char *name_at(const void *items, size_t index) {
    const named *item;

    memcpy(&item, (const char *)items + index * sizeof(named *), sizeof(named *));
    return item->name->text;
}

static int compare_name(const void *name, const void *item) {
    return strcmp(name, name_at(item, 0));
}

/* Moves `*index` to the next item that the filter passes. Exact names are found by bisection, so
 * that asking for one tag of a sweep does not walk every series.
 */
static bool next_match(const name_filter *filter, const void *items, size_t count, size_t *index) {
    while (*index < count && !name_filter_passes(filter, name_at(items, *index))) {
        if (filter->globs.count) {
            ++*index;
            continue;
        }

        const char *wanted = name_filter_next_name(filter, name_at(items, *index));
        if (!wanted)
            return false;
        list_search_items(items, count, sizeof(named *), wanted, compare_name, index);
    }
    return *index < count;
}

static run *next_run(store *data, const name_filter *filter, size_t *index) {
    bool found = next_match(filter, data->runs.items, data->runs.count, index);
    return found ? data->runs.items[(*index)++] : NULL;
}

static const series *next_series(const run *owner, const selection *which, size_t *index) {
    while (next_match(&which->tags, owner->series.items, owner->series.count, index)) {
        const series *each = owner->series.items[(*index)++];
        if (which->kinds & KIND_BIT(each->kind) &&
            (!which->only_nonfinite || series_has_nonfinite(each)))
            return each;
    }
    return NULL;
}

static segment_view view_chunks(label *path, const chunk_list *chunks, int64_t last_step) {
    segment_view view = {.path = label_retain(path),
                         .chunks = must_alloc(chunks->count * sizeof(chunk *)),
                         .chunk_count = chunks->count,
                         .last_step = last_step};

    for (size_t i = 0; i < view.chunk_count; i++)
        view.chunks[i] = chunk_retain(chunks->items[i]);
    return view;
}

static segment_view view_segment(const segment *part) {
    segment_view view = view_chunks(part->source->path, &part->chunks, part->last.step);

    view.has_nonfinite = part->has_nonfinite;
    view.stands = part->stands;
    view.stands.replaced = (standing){0}.replaced;
    for (size_t i = 0; i < part->stands.replaced.count; i++)
        *list_add(&view.stands.replaced) = part->stands.replaced.items[i];
    return view;
}

static void segment_view_free(segment_view *part) {
    for (size_t i = 0; i < part->chunk_count; i++)
        chunk_release(part->chunks[i]);
    free(part->chunks);
    list_free(&part->stands.replaced);
    label_release(part->path);
}

/* `path` is that of the first of its segments. */
static void add_join(series_view *to, const join *each, label *path) {
    if (!each->chunks.count)
        return;

    segment_view view = view_chunks(path, &each->chunks, each->last_step);
    view.stands = (standing){.is_cut = !each->count, .cutoff = INT64_MIN, .is_continued = true};
    to->segments[to->segment_count++] = view;
}

static size_t count_joined(const join_list *joins) {
    size_t count = 0;

    for (size_t i = 0; joins && i < joins->count; i++)
        count += joins->items[i].count;
    return count;
}

/* `only` is the one file whose points are wanted, or NULL. If it `may_join`, the view must go to
 * finish_joining.
 */
static series_view view_one_series(run *owner, const series *each, const source *only,
                                   bool may_join) {
    run_settle(owner);

    const join_list *joins = may_join ? each->joins : NULL;
    size_t room = each->segments.count - count_joined(joins) + (joins ? joins->count : 0);
    series_view view = {.run = label_retain(owner->name),
                        .tag = label_retain(each->tag),
                        .detail = label_retain(each->segments.items[0]->detail),
                        .kind = each->kind,
                        .place = each->place,
                        .settled_revision = owner->settled_revision,
                        .grown_revision = each->grown_revision,
                        .run_start = series_is_of_machine(each)
                                         ? each->segments.items[0]->source->facts.times.first
                                         : owner->times.first,
                        .lacks_joins = may_join && !joins && each->kind == KIND_SCALAR &&
                                       each->segments.count >= MIN_SEGMENTS_TO_JOIN,
                        .segments = must_alloc(room * sizeof *view.segments)};

    for (size_t i = 0, next = 0; i < each->segments.count;) {
        const segment *part = each->segments.items[i];
        if (joins && next < joins->count && joins->items[next].first == i) {
            add_join(&view, &joins->items[next], part->source->path);
            i += joins->items[next++].count;
            continue;
        }

        if (!only || part->source == only)
            view.segments[view.segment_count++] = view_segment(part);
        i++;
    }
    return view;
}

/* NULL if its run has done more than grow since. */
static series *series_of_view(const store *data, const series_view *view) {
    const run *owner = store_find_run(data, view->run->text);
    bool is_same = owner && owner->is_settled && owner->settled_revision == view->settled_revision;

    return is_same ? owner->series.items[view->place] : NULL;
}

static void apply_joins(series_view *view, const join_list *joins) {
    segment_view *parts = view->segments;
    size_t count = view->segment_count;

    view->segments = must_alloc(count * sizeof *parts);
    view->segment_count = 0;
    for (size_t i = 0, next = 0; i < count;) {
        if (next < joins->count && joins->items[next].first == i) {
            add_join(view, &joins->items[next], parts[i].path);
            for (size_t left = joins->items[next++].count; left; left--)
                segment_view_free(&parts[i++]);
        } else {
            view->segments[view->segment_count++] = parts[i++];
        }
    }
    free(parts);
}

/* Makes the joins that no earlier query has. The lock must not be held. */
static void finish_joining(store *data, series_view_list *views) {
    for (size_t i = 0; i < views->count; i++) {
        series_view *view = &views->items[i];
        if (!view->lacks_joins)
            continue;

        join_list *joins = joins_make(view, data->memory);
        apply_joins(view, joins);
        view->lacks_joins = false;

        pthread_mutex_lock(&data->lock);
        series *keeper = series_of_view(data, view);
        bool is_kept = keeper && !keeper->joins;
        if (is_kept)
            keeper->joins = joins;
        pthread_mutex_unlock(&data->lock);
        joins_free(is_kept ? NULL : joins);
    }
}

series_view_list view_series(store *data, const selection *which) {
    series_view_list views = {0};
    size_t seen = 0, run_index = 0;

    pthread_mutex_lock(&data->lock);
    for (run *owner; (owner = next_run(data, &which->runs, &run_index));) {
        size_t index = 0;
        for (const series *each; (each = next_series(owner, which, &index));) {
            if (selection_on_page(which, &seen))
                *list_add(&views) = view_one_series(owner, each, NULL, which->may_join);
        }
    }
    pthread_mutex_unlock(&data->lock);

    finish_joining(data, &views);
    return views;
}

bool series_view_has_nonfinite(const series_view *view) {
    for (size_t i = 0; i < view->segment_count; i++) {
        if (view->segments[i].has_nonfinite)
            return true;
    }
    return false;
}

void series_view_free(series_view *view) {
    for (size_t i = 0; i < view->segment_count; i++)
        segment_view_free(&view->segments[i]);
    free(view->segments);
    trail_release(view->trail);
    label_release(view->run);
    label_release(view->tag);
    label_release(view->detail);
    *view = (series_view){0};
}

void series_views_free(series_view_list *views) {
    for (size_t i = 0; i < views->count; i++)
        series_view_free(&views->items[i]);
    list_free(views);
}

trail *view_recall_trail(store *data, const series_view *view) {
    pthread_mutex_lock(&data->lock);
    const series *keeper = series_of_view(data, view);
    trail *kept = keeper ? trail_retain(keeper->trail) : NULL;
    pthread_mutex_unlock(&data->lock);
    return kept;
}

void view_keep_trail(store *data, const series_view *view) {
    pthread_mutex_lock(&data->lock);
    series *keeper = series_of_view(data, view);
    if (keeper) {
        trail_release(keeper->trail);
        keeper->trail = trail_retain(view->trail);
    }
    pthread_mutex_unlock(&data->lock);
}

void series_views_split(series_view_list *views) {
    series_view_list parts = {0};

    for (size_t i = 0; i < views->count; i++) {
        series_view *whole = &views->items[i];
        for (size_t s = 0; s < whole->segment_count; s++) {
            series_view part = *whole;
            label_retain(part.run);
            label_retain(part.tag);
            label_retain(part.detail);
            part.segments = must_alloc(sizeof *part.segments);
            part.segments[0] = whole->segments[s];
            part.segment_count = 1;
            part.first_segment_number = s;
            *list_add(&parts) = part;
        }
        whole->segment_count = 0;
    }
    series_views_free(views);
    *views = parts;
}

static void add_file_facts(run_view *view, const source *file, double now) {
    const file_facts *facts = &file->facts;

    /* One file from a machine with a fast clock must not hide the others' times. */
    double ahead = now + CLOCK_TOLERANCE_S, own = facts->times.latest,
           *latest = &view->times.latest;
    if (own > 0 && (own <= ahead ? *latest > ahead || own > *latest : *latest == 0))
        *latest = own;

    view->is_loading |= facts->bytes_read < facts->bytes_total;
    view->bytes += facts->bytes_total;
    view->split = !view->split && facts->is_held_out ? SPLIT_VALIDATION : view->split;
    notices_append(&view->notices, &facts->notices);
    if (facts->times.last > now + CLOCK_TOLERANCE_S)
        *list_add(&view->notices) =
            notice_make(NOTICE_CLOCK, file->path->text, facts->last_time_offset, facts->times.last,
                        must_strdup("an event is dated in the future; the writer's clock or this "
                                    "machine's is wrong"));
}

/* A file that is dated in the future has a notice. */
static void add_facts(run_view *view, const run *owner, double now) {
    const source_list *files = &owner->sources;

    if (owner->others.last <= now + CLOCK_TOLERANCE_S) {
        files = &owner->notable;
        view->bytes = owner->others.bytes;
        view->times.latest = owner->others.latest;
    }
    for (size_t i = 0; i < files->count; i++)
        add_file_facts(view, files->items[i], now);
}

static void merge_hparams(run_view *view, run *from) {
    run_settle(from);
    for (size_t i = 0; i < from->notable.count; i++)
        hparams_merge(&view->hparams, &from->notable.items[i]->facts.hparams);
}

static void add_hparams(run_view *view, run *owner) {
    for (run *other = owner->first_member; other; other = other->next_lender) {
        if (other != owner)
            merge_hparams(view, other);
    }
    merge_hparams(view, owner);
}

/* Borrows the message. */
static outcome dated_outcome(const file_facts *facts) {
    outcome ending = facts->outcome;

    ending.time = time_is_known(ending.time) ? ending.time : facts->times.last;
    return ending;
}

/* What the run's own logs say. Borrows the message. */
static outcome logged_outcome(const run *owner, double now) {
    const source *teller = NULL;
    outcome latest = {0};

    for (size_t i = 0; i < owner->notable.count; i++) {
        outcome own = dated_outcome(&owner->notable.items[i]->facts);
        if (own.kind && (!teller || own.time >= latest.time)) {
            teller = owner->notable.items[i];
            latest = own;
        }
    }

    for (size_t i = 0; teller && i < owner->sources.count; i++) {
        const source *file = owner->sources.items[i];
        double written = file->facts.times.latest;

        /* The order of a log's lines says more than the dates in them, which may have no zone. */
        bool is_same_log = strcmp(file->path->text, teller->path->text) == 0;
        if (!is_same_log && written <= now + CLOCK_TOLERANCE_S &&
            !outcome_stands_after(&latest, written))
            return (outcome){0};
    }
    return latest;
}

/* `tailboard run` knows more of an ending than the log that shows the same one. But a training that
 * finished before its job began another has had an ending of its own.
 */
static void add_outcome(run_view *view, const store *data, const run *owner, double now) {
    const source *record = jobs_find_ending(data, owner);
    bool went_on = record && jobs_went_on_to_other_trial(data, record, owner);
    outcome own = logged_outcome(owner, now);
    bool keeps_own = !record || (went_on && own.kind == OUTCOME_FINISHED);

    view->outcome = outcome_copy(keeps_own ? &own : &record->facts.job.outcome);
    view->outcome.is_recorded |= record != NULL;
    view->is_ending_told_elsewhere = went_on && !keeps_own;
}

static notice replacement_notice(const segment *by) {
    char *message = must_format("this file logs \"%s\" again at step %" PRId64 ", which supersedes "
                                "an earlier file's point at that step, and no other",
                                by->tag->text, by->low_step);
    return notice_make(NOTICE_STEPS, by->source->path->text, 0, 0, message);
}

/* The trials must be settled. */
static run_view view_one_run(const store *data, run *owner, double now) {
    run_settle(owner);

    run_view view = {.name = label_retain(owner->name),
                     .revision = owner->revision,
                     .trial = label_retain(owner->trial),
                     .trial_stamp = trial_stamp(data, owner),
                     .split = owner->split,
                     .is_resume = owner->is_resume,
                     .is_of_scalars = owner->is_of_scalars,
                     .was_in_first_load = owner->was_in_first_load,
                     .first_load_time = owner->first_load_time,
                     .times = owner->times,
                     .has_job = jobs_find_cover(data, owner) != NULL,
                     .is_only_record = !owner->sources.count,
                     .has_many_steps = owner->has_many_steps,
                     .has_last_step = owner->has_last_step,
                     .last_step = owner->last_step};
    for (size_t i = 0; i < owner->restarts.count; i++)
        *list_add(&view.restarts) = owner->restarts.items[i];
    add_outcome(&view, data, owner, now);
    add_facts(&view, owner, now);
    for (size_t i = 0; i < owner->records.count; i++)
        notices_append(&view.notices, &owner->records.items[i]->facts.notices);
    if (owner->replacing)
        *list_add(&view.notices) = replacement_notice(owner->replacing);
    return view;
}

run_view_list view_runs(store *data, const selection *which, double now) {
    run_view_list views = {0};
    size_t seen = 0, run_index = 0;

    pthread_mutex_lock(&data->lock);
    trials_settle(data);
    for (run *owner; (owner = next_run(data, &which->runs, &run_index));) {
        size_t index = 0;
        bool wanted = name_filter_is_empty(&which->tags) || next_series(owner, which, &index);
        if (!wanted || !selection_on_page(which, &seen))
            continue;

        run_view view = view_one_run(data, owner, now);
        if (which->with_hparams)
            add_hparams(&view, owner);
        *list_add(&views) = view;
    }
    pthread_mutex_unlock(&data->lock);
    return views;
}

static series_view_list view_machine(const store *data, const run *owner) {
    const source *record = jobs_find_cover(data, owner);
    series_view_list views = {0};

    for (size_t i = 0; record && i < record->run->series.count; i++) {
        const series *each = record->run->series.items[i];
        if (each->kind != KIND_SCALAR || !series_is_of_machine(each))
            continue;

        series_view view = view_one_series(record->run, each, record, false);
        if (view.segment_count)
            *list_add(&views) = view;
        else
            series_view_free(&view);
    }
    return views;
}

static int compare_places(const void *left, const void *right) {
    return COMPARE((*(series *const *)left)->place, (*(series *const *)right)->place);
}

static int compare_run_index(const void *index, const void *item) {
    return COMPARE(*(const size_t *)index, ((const series_place *)item)->run_index);
}

/* Of a settled run, and in no order. */
static series_list series_grown_since(const run *owner, uint64_t revision) {
    series_list found = {0};

    for (series *each = owner->newest_grown; each && each->grown_revision > revision;
         each = each->older)
        *list_add(&found) = each;
    return found;
}

static series_list series_in_focus(const run *owner, size_t run_index, const trial_focus *focus) {
    series_list found = series_grown_since(owner, focus->revision);
    size_t i;

    list_search(&focus->places, &run_index, compare_run_index, &i);
    for (; i < focus->places.count && focus->places.items[i].run_index == run_index; i++) {
        series *each = owner->series.items[focus->places.items[i].place];
        if (each->grown_revision <= focus->revision)
            *list_add(&found) = each;
    }
    list_sort(&found, compare_places);
    return found;
}

static series_view_list view_numeric(run *owner, const series_list *chosen) {
    series_view_list views = {0};

    for (size_t i = 0; i < chosen->count; i++) {
        const series *each = chosen->items[i];
        if (kind_traits_of(each->kind)->is_numeric && !series_is_of_machine(each))
            *list_add(&views) = view_one_series(owner, each, NULL, true);
    }
    return views;
}

run_view_list view_trial(store *data, const char *run_name, const trial_focus *focus, double now) {
    run_view_list views = {0};

    pthread_mutex_lock(&data->lock);
    trials_settle(data);
    const run *asked = store_find_run(data, run_name);
    uint64_t makeup = asked ? trial_makeup(asked) : 0;
    for (run *member = asked ? asked->first_member : NULL; member; member = member->next_member) {
        run_view view = view_one_run(data, member, now);
        series_list narrowed = {0};

        view.makeup = makeup;
        view.is_narrowed = focus && focus->makeup == makeup;
        if (view.is_narrowed)
            narrowed = series_in_focus(member, views.count, focus);
        view.series = view_numeric(member, view.is_narrowed ? &narrowed : &member->series);
        list_free(&narrowed);
        add_hparams(&view, member);
        view.machine = view_machine(data, member);
        *list_add(&views) = view;
    }
    pthread_mutex_unlock(&data->lock);

    for (size_t i = 0; i < views.count; i++)
        finish_joining(data, &views.items[i].series);
    return views;
}

void run_view_free(run_view *view) {
    label_release(view->trial);
    label_release(view->name);
    list_free(&view->restarts);
    hparams_free(&view->hparams);
    outcome_free(&view->outcome);
    notices_free(&view->notices);
    series_views_free(&view->series);
    series_views_free(&view->machine);
}

void run_views_free(run_view_list *views) {
    for (size_t i = 0; i < views->count; i++)
        run_view_free(&views->items[i]);
    list_free(views);
}

/* `counts` has a map for each kind, from tags to tag_views. */
static void count_series(map *counts, const series *each) {
    tag_view *sum = map_get(&counts[each->kind], span_of(each->tag->text));
    if (!sum) {
        sum = must_alloc(sizeof *sum);
        *sum =
            (tag_view){.tag = label_retain(each->tag), .kind = each->kind, .last_step = INT64_MIN};
        map_put(&counts[each->kind], span_of(sum->tag->text), sum);
    }

    sum->runs++;
    sum->points = each->points > sum->points ? each->points : sum->points;
    sum->last_step = each->high_step > sum->last_step ? each->high_step : sum->last_step;
}

typedef enum { TIER_UNNUMBERED, TIER_METRIC, TIER_OTHER, TIER_COUNT } tag_tier;

/* A run has many thousands of tags only by numbering them: by layer, say, or by class. */
static tag_tier tier_of(series *each) {
    if (!strpbrk(each->tag->text, "0123456789"))
        return TIER_UNNUMBERED;

    tag_role role = series_meaning(each).role;
    return role == ROLE_LOSS || role == ROLE_SCORE ? TIER_METRIC : TIER_OTHER;
}

/* Returns how many series it left out. */
static size_t count_run(map *counts, run *owner, const selection *which, size_t top) {
    series_list tiers[TIER_COUNT] = {0};
    size_t index = 0, seen = 0;

    run_settle(owner);
    while (next_series(owner, which, &index)) {
        series *each = owner->series.items[index - 1];
        series_list *tier = &tiers[owner->series.count > top ? tier_of(each) : TIER_OTHER];
        *list_add(tier) = each;
    }
    for (tag_tier tier = 0; tier < TIER_COUNT; tier++) {
        for (size_t i = 0; i < tiers[tier].count && seen + i < top; i++)
            count_series(counts, tiers[tier].items[i]);
        seen += tiers[tier].count;
        list_free(&tiers[tier]);
    }
    return seen > top ? seen - top : 0;
}

static void count_grown(map *counts, const run *owner, const selection *which, uint64_t revision) {
    series_list grown = series_grown_since(owner, revision);

    for (size_t i = 0; i < grown.count; i++) {
        const series *each = grown.items[i];
        if (which->kinds & KIND_BIT(each->kind) &&
            name_filter_passes(&which->tags, each->tag->text))
            count_series(counts, each);
    }
    list_free(&grown);
}

static bool have_too_many_grown(const run *owner, uint64_t revision, size_t most) {
    const series *each = owner->newest_grown;

    for (; each && each->grown_revision > revision && most; most--)
        each = each->older;
    return each && each->grown_revision > revision;
}

/* Whether all that has happened is that at most `most` series of each run have grown. */
static bool have_few_grown(store *data, const name_filter *runs, uint64_t revision, size_t most) {
    size_t index = 0, removals = data->removal_count;
    if (revision > data->status.revision ||
        (removals && data->removals[(removals - 1) % REMEMBERED_REMOVALS].revision > revision))
        return false;

    for (run *owner; (owner = next_run(data, runs, &index));) {
        run_settle(owner);
        if (owner->settled_revision > revision || have_too_many_grown(owner, revision, most))
            return false;
    }
    return true;
}

static int compare_tag_views(const void *left, const void *right) {
    const tag_view *a = *(tag_view *const *)left, *b = *(tag_view *const *)right;
    int order = strcmp(a->tag->text, b->tag->text);

    return order ? order : COMPARE(a->kind, b->kind);
}

tag_listing view_some_tags(store *data, const selection *which, tag_limits limits) {
    map counts[KIND_COUNT] = {0};
    LIST(tag_view *) sorted = {0};
    size_t run_index = 0, seen = 0, top = limits.top ? limits.top : SIZE_MAX;
    tag_listing found = {0};

    pthread_mutex_lock(&data->lock);
    uint64_t since = (uint64_t)limits.since, revision = since - data->origin;
    found.cursor = data->origin + data->status.revision;
    found.is_of_changes = since > data->origin && have_few_grown(data, &which->runs, revision, top);
    for (run *owner; (owner = next_run(data, &which->runs, &run_index));) {
        if (found.is_of_changes)
            count_grown(counts, owner, which, revision);
        else
            found.left_out += count_run(counts, owner, which, top);
    }
    pthread_mutex_unlock(&data->lock);

    for (sample_kind kind = 0; kind < KIND_COUNT; kind++) {
        size_t position = 0;
        for (tag_view *each; (each = map_next(&counts[kind], &position));)
            *list_add(&sorted) = each;
        map_free(&counts[kind]);
    }
    list_sort(&sorted, compare_tag_views);

    for (size_t i = 0; i < sorted.count; i++) {
        if (selection_on_page(which, &seen))
            *list_add(&found.tags) = *sorted.items[i];
        else
            label_release(sorted.items[i]->tag);
        free(sorted.items[i]);
    }
    list_free(&sorted);
    return found;
}

tag_view_list view_tags(store *data, const selection *which) {
    return view_some_tags(data, which, (tag_limits){0}).tags;
}

void tag_views_free(tag_view_list *views) {
    for (size_t i = 0; i < views->count; i++)
        label_release(views->items[i].tag);
    list_free(views);
}

job_view view_job(store *data, const char *run_name) {
    job_view view = {0};

    pthread_mutex_lock(&data->lock);
    trials_settle(data);
    const run *owner = store_find_run(data, run_name);
    const source *record = owner ? jobs_find_cover(data, owner) : NULL;
    if (record)
        view = (job_view){label_retain(record->path), record->facts.times.first,
                          jobs_has_successor(record)};
    pthread_mutex_unlock(&data->lock);
    return view;
}

log_files_list view_log_files(store *data) {
    log_files_list views = {0};

    pthread_mutex_lock(&data->lock);
    for (size_t i = 0; i < data->runs.count; i++) {
        const run *owner = data->runs.items[i];
        log_files view = {.name = label_retain(owner->name)};
        for (size_t s = 0; s < owner->sources.count; s++) {
            const source *file = owner->sources.items[s];
            view.bytes += file->facts.bytes_total;
            if (file->facts.bytes_total)
                *list_add(&view.paths) = label_retain(file->path);
        }
        *list_add(&views) = view;
    }
    pthread_mutex_unlock(&data->lock);
    return views;
}

void log_files_free(log_files_list *views) {
    for (size_t i = 0; i < views->count; i++) {
        label_release(views->items[i].name);
        labels_free(&views->items[i].paths);
    }
    list_free(views);
}

label_list view_run_names(store *data, const name_filter *runs) {
    label_list names = {0};
    size_t index = 0;

    pthread_mutex_lock(&data->lock);
    for (const run *each; (each = next_run(data, runs, &index));)
        *list_add(&names) = label_retain(each->name);
    pthread_mutex_unlock(&data->lock);
    return names;
}
