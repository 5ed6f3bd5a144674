#include "terminal/finding_groups.h"

#include "base/map.h"
#include "base/memory.h"

enum { MAX_GROUPS = 8, MAX_ERRORS = 4, MAX_EXPLODING = 2 };

/* Findings with equal keys share a group. Whole words, so that there is no padding to compare. */
typedef struct {
    int64_t step;
    uint64_t kind, is_error, value;
} group_key;

static group_key key_of(const finding *found, size_t index) {
    double value = number_to_double(found->value);
    group_key key = {found->step, found->kind, found->is_error, 0};

    if (found->kind == FINDING_DAMAGED)
        key.value = index;
    else if (found->kind == FINDING_NONFINITE && found->has_value)
        key.value = isnan(value) ? 1 : value > 0 ? 2 : 3;
    return key;
}

static bool is_loss(const finding *found) {
    return found->role == ROLE_LOSS;
}

/* A loss goes ahead of other tags, except the one that broke first. */
static void join(finding_group *into, const finding *found, const finding *first) {
    size_t named = into->count < GROUP_NAMED ? into->count : GROUP_NAMED, place = named;

    while (is_loss(found) && place && !is_loss(into->named[place - 1]) &&
           into->named[place - 1] != first)
        place--;
    for (size_t i = named < GROUP_NAMED ? named : GROUP_NAMED - 1; i > place; i--)
        into->named[i] = into->named[i - 1];
    if (place < GROUP_NAMED)
        into->named[place] = found;
    into->count++;
}

static finding_group_list group_findings(const verdict *judged) {
    size_t count = judged->findings.count;
    group_key *keys = must_zalloc(count, sizeof *keys);
    finding_group_list groups = {must_zalloc(count, sizeof(finding_group)), 0, count};
    map by_key = {0};

    for (size_t i = 0; i < count; i++) {
        keys[i] = key_of(&judged->findings.items[i], i);
        span key = {(const uint8_t *)&keys[i], sizeof keys[i]};
        finding_group *into = map_get(&by_key, key);
        if (!into) {
            into = &groups.items[groups.count++];
            map_put(&by_key, key, into);
        }
        join(into, &judged->findings.items[i], judged->first);
    }
    map_free(&by_key);
    free(keys);
    return groups;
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

/* Makes sure that the earliest `wanted` groups of a sort are chosen, while there is room. */
static void choose(finding_group_list *groups, bool (*is_of_sort)(const finding *), size_t wanted,
                   size_t *room) {
    for (size_t i = 0; i < groups->count && wanted && *room; i++) {
        finding_group *each = &groups->items[i];
        if (!is_of_sort(each->named[0]))
            continue;
        *room -= !each->is_chosen;
        each->is_chosen = true;
        wanted--;
    }
}

/* What went bad in the same step as the first error may be its cause, even if it then recovered. */
static void choose_company(finding_group_list *groups, const finding *first, size_t *room) {
    for (size_t i = 0; first && i < groups->count && *room; i++) {
        finding_group *each = &groups->items[i];
        if (each->named[0]->kind != FINDING_NONFINITE || each->named[0]->step != first->step)
            continue;
        *room -= !each->is_chosen;
        each->is_chosen = true;
    }
}

finding_group_list finding_groups_choose(const verdict *judged, size_t *left_out) {
    finding_group_list groups = group_findings(judged);
    size_t room = MAX_GROUPS, kept = 0;

    choose(&groups, is_error, MAX_ERRORS, &room);
    choose(&groups, is_loss_error, 1, &room);
    choose_company(&groups, judged->first, &room);
    choose(&groups, is_exploding, MAX_EXPLODING, &room);
    choose(&groups, is_damage, 1, &room);
    choose(&groups, is_anything, SIZE_MAX, &room);

    *left_out = 0;
    for (size_t i = 0; i < groups.count; i++) {
        if (groups.items[i].is_chosen)
            groups.items[kept++] = groups.items[i];
        else
            *left_out += groups.items[i].count;
    }
    groups.count = kept;
    return groups;
}
