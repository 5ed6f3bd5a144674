/* A file may have 250,000 tags and a run 10,000 files. So series come and go many at a time, and no
 * file's coming or going walks the segments of the others.
 */
#include "store/series.h"

#include "base/memory.h"

static int compare_key(const segment *part, const label *tag, sample_kind kind) {
    int by_tag = strcmp(part->tag->text, tag->text);
    return by_tag ? by_tag : COMPARE(part->kind, kind);
}

static int compare_series_key(const void *key, const void *item) {
    const series *candidate = *(series *const *)item;
    return compare_key(key, candidate->tag, candidate->kind);
}

static int compare_segment_keys(const void *left, const void *right) {
    const segment *other = *(segment *const *)right;
    return compare_key(*(segment *const *)left, other->tag, other->kind);
}

/* Returns whether it is the first that declares the kind. */
static bool add_segment(series *to, segment *part) {
    part->whole = to;
    part->place = (uint32_t)to->segments.count;
    *list_add(&to->segments) = part;
    return part->declares_kind && ++to->declarations == 1;
}

/* Merges the sorted series of `added` into the run's, from the back. */
static void insert_series(run *owner, const series_list *added) {
    size_t unmoved = owner->series.count;

    for (size_t i = 0; i < added->count; i++)
        *list_add(&owner->series) = NULL;
    for (size_t i = added->count, index; i-- > 0; unmoved = index) {
        series **items = owner->series.items;
        list_search_items(items, unmoved, sizeof(series *), added->items[i]->segments.items[0],
                          compare_series_key, &index);
        memmove(items + index + i + 1, items + index, (unmoved - index) * sizeof(series *));
        items[index + i] = added->items[i];
    }
}

bool series_link(source *file, size_t first) {
    segment_list *parts = &file->segments;
    series_list added = {0};
    bool declares_anew = false;
    if (first == parts->count)
        return false;

    list_sort_items(parts->items + first, parts->count - first, sizeof(segment *),
                    compare_segment_keys);
    for (size_t i = first, index; i < parts->count; i++) {
        segment *part = parts->items[i];
        if (list_search(&file->run->series, part, compare_series_key, &index)) {
            declares_anew |= add_segment(file->run->series.items[index], part);
            continue;
        }

        if (!added.count || compare_series_key(part, &added.items[added.count - 1]) != 0) {
            series *fresh = must_alloc(sizeof *fresh);
            *fresh = (series){.tag = label_retain(part->tag), .kind = part->kind};
            *list_add(&added) = fresh;
        }
        declares_anew |= add_segment(added.items[added.count - 1], part);
    }
    insert_series(file->run, &added);
    list_free(&added);
    return declares_anew;
}

static int compare_places(const void *left, const void *right) {
    return COMPARE(*(const size_t *)left, *(const size_t *)right);
}

static void remove_series(run *owner, const size_t *places, size_t count) {
    series **items = owner->series.items;

    for (size_t i = 0; i < count; i++) {
        size_t place = places[i], end = i + 1 < count ? places[i + 1] : owner->series.count;
        list_free(&items[place]->segments);
        label_release(items[place]->tag);
        joins_free(items[place]->joins);
        trail_release(items[place]->trail);
        free(items[place]);
        memmove(items + place - i, items + place + 1, (end - place - 1) * sizeof(series *));
    }
    owner->series.count -= count;
}

bool series_unlink(const source *file) {
    run *owner = file->run;
    LIST(size_t) emptied = {0};
    bool has_withdrawn = false;

    for (size_t i = 0, index; i < file->segments.count; i++) {
        const segment *part = file->segments.items[i];
        list_search(&owner->series, part, compare_series_key, &index);

        series *left = owner->series.items[index];
        has_withdrawn |= part->declares_kind && --left->declarations == 0;

        segment_list *parts = &left->segments;
        segment *moved = parts->items[--parts->count];
        parts->items[part->place] = moved;
        moved->place = part->place;
        if (!parts->count)
            *list_add(&emptied) = index;
    }

    list_sort(&emptied, compare_places);
    remove_series(owner, emptied.items, emptied.count);
    list_free(&emptied);
    return has_withdrawn;
}

const series *series_find(const run *owner, const char *tag, sample_kind kind) {
    segment key = {.tag = label_new(tag), .kind = kind};
    size_t index;
    bool is_there = list_search(&owner->series, &key, compare_series_key, &index);

    label_release(key.tag);
    return is_there ? owner->series.items[index] : NULL;
}

bool series_is_of_machine(const series *each) {
    for (size_t i = 0; i < each->segments.count; i++) {
        if (!segment_is_of_machine(each->segments.items[i]))
            return false;
    }
    return true;
}

uint64_t segment_points(const segment *part) {
    size_t last = part->chunks.count - 1;
    return (uint64_t)last * CHUNK_POINTS + chunk_count(part->chunks.items[last]);
}

double segment_stride(const segment *part) {
    double gaps = (double)segment_points(part) - 1;

    return gaps > 0 ? ((double)part->high_step - (double)part->low_step) / gaps : 0;
}

sample_kind series_declared_kind(const run *owner, label *tag) {
    size_t index;

    list_search(&owner->series, &((segment){.tag = tag}), compare_series_key, &index);
    for (; index < owner->series.count; index++) {
        const series *each = owner->series.items[index];
        if (strcmp(each->tag->text, tag->text) != 0)
            break;
        if (each->declarations)
            return each->kind;
    }
    return KIND_UNKNOWN;
}

tag_meaning series_meaning(series *of) {
    if (!of->has_meaning)
        of->meaning = role_guess(of->tag->text, of->kind);
    of->has_meaning = true;
    return of->meaning;
}

bool series_has_nonfinite(const series *each) {
    for (size_t i = 0; i < each->segments.count; i++) {
        if (each->segments.items[i]->has_nonfinite)
            return true;
    }
    return false;
}
