/* The views of series, and what the store keeps for them. */
#include "base/memory.h"
#include "query/joining.h"
#include "query/view_parts.h"
#include "store/series.h"
#include "store/settle.h"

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

series_view view_one_series(run *owner, const series *each, const source *only, bool may_join) {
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

void view_finish_joining(store *data, series_view_list *views) {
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
    for (run *owner; (owner = view_next_run(data, &which->runs, &run_index));) {
        size_t index = 0;
        for (const series *each; (each = view_next_series(owner, which, &index));) {
            if (selection_on_page(which, &seen))
                *list_add(&views) = view_one_series(owner, each, NULL, which->may_join);
        }
    }
    pthread_mutex_unlock(&data->lock);

    view_finish_joining(data, &views);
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
