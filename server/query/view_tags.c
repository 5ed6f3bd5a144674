/* The lists of tags. */
#include "base/map.h"
#include "base/memory.h"
#include "query/view_parts.h"
#include "store/series.h"
#include "store/settle.h"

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
    while (view_next_series(owner, which, &index)) {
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
    series_list grown = view_grown_since(owner, revision);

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

    for (run *owner; (owner = view_next_run(data, runs, &index));) {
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
    for (run *owner; (owner = view_next_run(data, &which->runs, &run_index));) {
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
