#include "terminal/beats.h"

#include "base/map.h"
#include "base/memory.h"

enum { MAX_BEATS = 8, MAX_ERRORS = 4, MAX_EXPLODING = 2 };

/* Findings with equal keys share a beat. Whole words, so that there is no padding to compare. */
typedef struct {
    int64_t step;
    uint64_t kind, is_error, value;
} beat_key;

static beat_key key_of(const finding *found, size_t index) {
    double value = number_to_double(found->value);
    beat_key key = {found->step, found->kind, found->is_error, 0};

    if (found->kind == FINDING_DAMAGED)
        key.value = index;
    else if (found->kind == FINDING_NONFINITE && found->has_value)
        key.value = isnan(value) ? 1 : value > 0 ? 2 : 3;
    return key;
}

static bool is_loss(const finding *found) {
    return found->tag && tag_is_loss(found->tag->text);
}

/* A loss goes ahead of other tags, except the one that broke first. */
static void join(beat *into, const finding *found, const finding *first) {
    size_t named = into->count < BEAT_NAMED ? into->count : BEAT_NAMED, place = named;

    while (is_loss(found) && place && !is_loss(into->named[place - 1]) &&
           into->named[place - 1] != first)
        place--;
    for (size_t i = named < BEAT_NAMED ? named : BEAT_NAMED - 1; i > place; i--)
        into->named[i] = into->named[i - 1];
    if (place < BEAT_NAMED)
        into->named[place] = found;
    into->count++;
}

static beat_list group(const verdict *judged) {
    size_t count = judged->findings.count;
    beat_key *keys = must_zalloc(count, sizeof *keys);
    beat_list beats = {must_zalloc(count, sizeof(beat)), 0, count};
    map by_key = {0};

    for (size_t i = 0; i < count; i++) {
        keys[i] = key_of(&judged->findings.items[i], i);
        span key = {(const uint8_t *)&keys[i], sizeof keys[i]};
        beat *into = map_get(&by_key, key);
        if (!into) {
            into = &beats.items[beats.count++];
            map_put(&by_key, key, into);
        }
        join(into, &judged->findings.items[i], judged->first);
    }
    map_free(&by_key);
    free(keys);
    return beats;
}

static bool is_error(const finding *lead) {
    return lead->is_error;
}

static bool is_loss_error(const finding *lead) {
    return lead->is_error && is_loss(lead);
}

static bool is_exploding(const finding *lead) {
    return lead->kind == FINDING_EXPLODING;
}

static bool is_damage(const finding *lead) {
    return lead->kind == FINDING_DAMAGED;
}

static bool is_anything(const finding *lead) {
    return lead != NULL;
}

/* Makes sure that the earliest `wanted` beats of a sort are chosen, while there is room. */
static void choose(beat_list *beats, bool (*is_of_sort)(const finding *), size_t wanted,
                   size_t *room) {
    for (size_t i = 0; i < beats->count && wanted && *room; i++) {
        beat *each = &beats->items[i];
        if (!is_of_sort(each->named[0]))
            continue;
        *room -= !each->is_chosen;
        each->is_chosen = true;
        wanted--;
    }
}

/* What went bad in the same step as the first error may be its cause, even if it then recovered. */
static void choose_company(beat_list *beats, const finding *first, size_t *room) {
    for (size_t i = 0; first && i < beats->count && *room; i++) {
        beat *each = &beats->items[i];
        if (each->named[0]->kind != FINDING_NONFINITE || each->named[0]->step != first->step)
            continue;
        *room -= !each->is_chosen;
        each->is_chosen = true;
    }
}

beat_list beats_choose(const verdict *judged, size_t *left_out) {
    beat_list beats = group(judged);
    size_t room = MAX_BEATS, kept = 0;

    choose(&beats, is_error, MAX_ERRORS, &room);
    choose(&beats, is_loss_error, 1, &room);
    choose_company(&beats, judged->first, &room);
    choose(&beats, is_exploding, MAX_EXPLODING, &room);
    choose(&beats, is_damage, 1, &room);
    choose(&beats, is_anything, SIZE_MAX, &room);

    *left_out = 0;
    for (size_t i = 0; i < beats.count; i++) {
        if (beats.items[i].is_chosen)
            beats.items[kept++] = beats.items[i];
        else
            *left_out += beats.items[i].count;
    }
    beats.count = kept;
    return beats;
}
