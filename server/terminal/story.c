#include "terminal/story.h"

#include "base/map.h"
#include "base/memory.h"

enum { MAX_WARNINGS = 4 }; /* of a trial with no error */

/* Findings with equal keys share a group. Whole words, so that there is no padding to compare. */
typedef struct {
    int64_t step;
    uint64_t kind, is_error, value;
} group_key;

static group_key key_of(const finding *found, size_t index) {
    double value = number_to_double(found->value);
    group_key key = {found->step, found->kind, found->is_error, 0};

    if (!found->tag || finding_kind_is_note(found->kind))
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

/* Groups the story's findings or notes from `start` to before `end`. */
static finding_group_list group(const story *told, size_t start, size_t end) {
    size_t count = end - start;
    group_key *keys = must_zalloc(count, sizeof *keys);
    finding_group_list groups = {must_zalloc(count, sizeof(finding_group)), 0, count};
    map by_key = {0};

    for (size_t i = 0; i < count; i++) {
        const finding *found = &told->all.items[start + i];
        keys[i] = key_of(found, i);
        span key = {(const uint8_t *)&keys[i], sizeof keys[i]};
        finding_group *into = map_get(&by_key, key);
        if (!into) {
            into = &groups.items[groups.count++];
            map_put(&by_key, key, into);
        }
        join(into, found, told->first);
    }
    map_free(&by_key);
    free(keys);
    return groups;
}

static void choose_one_of_each_kind(finding_group_list *groups, unsigned kinds_to_skip) {
    for (size_t i = 0; i < groups->count; i++) {
        unsigned kind = FINDING_BIT(groups->items[i].named[0]->kind);
        groups->items[i].is_chosen |= !(kinds_to_skip & kind);
        kinds_to_skip |= kind;
    }
}

static bool names_training_loss(const finding_group *each, const ranked *subject) {
    for (size_t i = 0; i < each->count && i < GROUP_NAMED; i++) {
        const finding *found = each->named[i];
        if (is_loss(found) && !split_is_held_out(subject->runs[found->run_index].view.split) &&
            !split_is_held_out(role_guess(found->tag->text, KIND_SCALAR).split))
            return true;
    }
    return false;
}

static bool is_evidence_of(const finding *other, const finding *first) {
    for (size_t i = 0; i < first->before.count; i++) {
        const label *tag = first->before.items[i].tag;
        if (tag && strcmp(tag->text, other->tag->text) == 0)
            return true;
    }
    return false;
}

/* The first error, where it reached the training loss, and one warning that may be its cause: what
 * was exploding before it, or went bad in the same step. Other bad values are symptoms or old
 * blips.
 */
static void choose_around_error(finding_group_list *groups, const finding *first,
                                const ranked *subject) {
    finding_group *cause = NULL;
    bool has_loss = false;

    for (size_t i = 0; i < groups->count; i++) {
        finding_group *each = &groups->items[i];
        const finding *lead = each->named[0];
        if (lead->is_error) {
            bool names_loss = !has_loss && names_training_loss(each, subject);
            each->is_chosen = lead == first || names_loss;
            has_loss |= names_loss;
        } else if (lead->tag && !is_evidence_of(lead, first) &&
                   (lead->kind == FINDING_EXPLODING ? lead < first : lead->step == first->step)) {
            cause = cause ? cause : each;
        }
    }
    if (cause)
        cause->is_chosen = true;
    choose_one_of_each_kind(groups,
                            FINDING_BIT(FINDING_NONFINITE) | FINDING_BIT(FINDING_EXPLODING));
}

static void choose_warnings(finding_group_list *groups) {
    for (size_t i = 0; i < groups->count && i < MAX_WARNINGS; i++)
        groups->items[i].is_chosen = true;
    choose_one_of_each_kind(groups, 0);
}

static void keep_chosen(story *told, finding_group_list *groups) {
    size_t kept = 0;

    for (size_t i = 0; i < groups->count; i++) {
        finding_group each = groups->items[i];
        if (each.is_chosen)
            groups->items[kept++] = each;
        else
            told->left_out[each.named[0]->kind] += each.count;
    }
    groups->count = kept;
}

static void add_copy(story *told, const finding *found, size_t run_index) {
    finding *copy = list_add(&told->all);

    *copy = *found;
    copy->run_index = run_index;
}

static void add_findings(story *told, const ranked *subject) {
    bool has_crash = false;

    for (size_t run = 0; run < subject->run_count; run++) {
        const finding_list *findings = &subject->runs[run].judged->findings;
        for (size_t i = 0; i < findings->count; i++) {
            /* The runs of a trial die together. */
            bool is_crash = findings->items[i].kind == FINDING_CRASHED;
            if (!is_crash || !has_crash)
                add_copy(told, &findings->items[i], run);
            has_crash |= is_crash;
        }
    }
    findings_sort_by_time(&told->all);
}

/* The kinds are in the order of cause and symptom. */
static void add_notes(story *told, const ranked *subject) {
    for (finding_kind kind = 0; kind < FINDING_KIND_COUNT; kind++) {
        for (size_t run = 0; run < subject->run_count; run++) {
            const finding_list *notes = &subject->runs[run].judged->notes;
            for (size_t i = 0; i < notes->count; i++) {
                if (notes->items[i].kind == kind)
                    add_copy(told, &notes->items[i], run);
            }
        }
    }
}

story story_of(const ranked *subject) {
    story told = {0};

    add_findings(&told, subject);
    size_t finding_count = told.all.count;
    add_notes(&told, subject);
    for (size_t i = 0; i < finding_count && !told.first; i++)
        told.first = told.all.items[i].is_error ? &told.all.items[i] : NULL;

    told.findings = group(&told, 0, finding_count);
    if (told.first)
        choose_around_error(&told.findings, told.first, subject);
    else
        choose_warnings(&told.findings);
    keep_chosen(&told, &told.findings);

    told.notes = group(&told, finding_count, told.all.count);
    choose_one_of_each_kind(&told.notes, 0);
    keep_chosen(&told, &told.notes);
    return told;
}

void story_free(story *told) {
    list_free(&told->all);
    list_free(&told->findings);
    list_free(&told->notes);
}

const finding_group *story_lead(const story *told) {
    for (size_t i = 0; i < told->findings.count; i++) {
        if (told->findings.items[i].named[0] == told->first)
            return &told->findings.items[i];
    }
    for (size_t i = 0; i < told->findings.count; i++) {
        if (told->findings.items[i].named[0]->kind == FINDING_CRASHED)
            return &told->findings.items[i];
    }
    if (told->notes.count)
        return &told->notes.items[0];
    return told->findings.count ? &told->findings.items[0] : NULL;
}
