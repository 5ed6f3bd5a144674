#include "formats/text/console_facts.h"

#include <math.h>

/* A line with more is a sentence or a list of settings. */
enum { MAX_PROSE_WORDS = 1, MAX_STRAY_WORDS = 10, MAX_STRAY_WORDS_UNCOUNTED = 4, MAX_SETTINGS = 3 };

bool facts_add_count(line_facts *facts, word_kind kind, printed_count count) {
    if (kind == WORD_RANK) {
        facts->rank = facts->rank.is_given ? facts->rank : count;
    } else if (kind == WORD_EPOCH) {
        if (facts->epoch.is_given)
            return false;
        facts->epoch = count;
    } else if (kind > facts->step_kind) {
        facts->step = count;
        facts->step_kind = kind;
    } else if (kind == facts->step_kind) {
        return false;
    }
    return true;
}

static bool measures_training(tag_meaning meaning) {
    return meaning.role == ROLE_LOSS || meaning.role == ROLE_SCORE;
}

static void name_pair(const line_facts *facts, span name, printed_pair *pair) {
    memcpy(pair->name, name.data, name.size);
    pair->name[name.size] = '\0';
    pair->known = map_get(facts->columns, name);
    pair->meaning = pair->known ? pair->known->meaning : role_guess(pair->name, KIND_SCALAR);
    pair->is_metric =
        measures_training(pair->meaning) && (pair->known || !name_is_setting(pair->name));
}

bool facts_expect(const line_facts *facts, span name) {
    printed_pair pair;
    if (!name.size || name.size >= MAX_PAIR_NAME_BYTES)
        return false;

    name_pair(facts, name, &pair);
    return pair.known || pair.is_metric ||
           (pair.meaning.role == ROLE_GRADIENT && lex_ends_with(name, "norm"));
}

/* In `val loss: 0.4 acc: 0.9`, the first name speaks for the next. */
static data_split section_of(line_facts *facts, span name, const printed_pair *pair) {
    const uint8_t *space = memchr(name.data, ' ', name.size);
    span first = {name.data, space ? (size_t)(space - name.data) : 0};
    data_split own = word_split(word_kind_of(first));

    facts->named = own ? own : facts->named;
    return pair->is_metric && facts->named ? facts->named : facts->label;
}

bool facts_add_pair(line_facts *facts, span name, printed_value value) {
    word_kind kind = word_kind_of(name);
    printed_pair pair = {.value = value};

    facts->settings += kind == WORD_SETTING;
    if (!name.size || name.size >= MAX_PAIR_NAME_BYTES || kind == WORD_IGNORED ||
        kind == WORD_SETTING || kind == WORD_EPOCH || word_counts_steps(kind))
        return true;

    name_pair(facts, name, &pair);
    facts->is_garbled |= value.kind == VALUE_GARBLED && pair.is_metric && pair.known;
    if (value.kind != VALUE_NUMBER || (!isfinite(value.real) && name_is_record(pair.name)))
        return true;

    pair.section = section_of(facts, name, &pair);
    if (facts->pairs->count == MAX_LINE_PAIRS)
        return false;
    facts->metrics += pair.is_metric;
    *list_add(facts->pairs) = pair;
    return true;
}

static bool is_counted(const line_facts *facts) {
    return facts->step.is_given || facts->epoch.is_given;
}

/* Well enough for a name that is not known as a metric's, as in `100 train 4.512`. */
static bool is_placed_well(const line_facts *facts, const printed_pair *pair) {
    if (facts->step.is_given && facts->epoch.is_given)
        return !facts->prose_words && !facts->is_message;
    return is_counted(facts) && !facts->stray_words &&
           (facts->leading.is_given || pair->meaning.split);
}

/* The less a line says of where the training is, the more its value must look like a result. */
static bool shows_progress(const line_facts *facts, const printed_pair *pair) {
    bool is_finite = isfinite(pair->value.real);
    bool may_be_whole = pair->meaning.role == ROLE_LOSS || pair->meaning.is_game;

    if (!pair->is_metric)
        return is_placed_well(facts, pair) && !pair->meaning.role && !facts->settings &&
               (pair->value.looks_measured || (pair->known && !is_finite));
    if (pair->value.looks_measured)
        return is_counted(facts) || pair->known || !facts->settings;
    if (is_counted(facts))
        return pair->known || (!facts->settings && (pair->value.decimals || may_be_whole));
    return pair->known && !facts->settings && (pair->value.decimals >= 2 || !is_finite);
}

bool facts_have_running_mean(const line_facts *facts) {
    for (size_t i = 0; i < facts->pairs->count; i++) {
        if (facts->pairs->items[i].is_metric)
            return facts->pairs->items[i].value.has_aside;
    }
    return false;
}

bool facts_are_progress(const line_facts *facts) {
    if (facts->prose_words > MAX_PROSE_WORDS || facts->stray_words > MAX_STRAY_WORDS ||
        facts->settings > MAX_SETTINGS + facts->metrics)
        return false;
    if (!is_counted(facts) &&
        (facts->is_aligned || facts->prose_words || facts->stray_words > MAX_STRAY_WORDS_UNCOUNTED))
        return false;

    for (size_t i = 0; i < facts->pairs->count; i++) {
        if (shows_progress(facts, &facts->pairs->items[i]))
            return true;
    }
    return false;
}

bool facts_are_heading(const line_facts *facts) {
    return facts->epoch.is_given && !facts->is_message && !facts->stray_words && !facts->settings &&
           !facts->is_aligned && !facts->metrics && facts->epoch.at == floor(facts->epoch.at);
}
