#include "formats/text/console_progress.h"

#include <math.h>

#include "base/memory.h"

enum { LONG_PASS_STEPS = 40 };

static bool is_same_count(printed_count a, printed_count b) {
    return a.is_given == b.is_given && a.at == b.at;
}

/* A bare number at the start is the step, unless the line has a better one. */
static void place_leading_number(console_progress *progress, line_facts *facts) {
    if (!facts->leading.is_given)
        return;

    if (facts->step.is_given || facts->epoch.is_given || progress->has_task_prefix) {
        if (facts->has_task_prefix) {
            facts_add_count(facts, WORD_RANK, facts->leading);
            progress->has_task_prefix |= facts->metrics > 0;
        }
        facts->leading.is_given = false;
    } else if (!facts->stray_words) {
        facts_add_count(facts, WORD_STEP, facts->leading);
    }
}

static bool is_other_rank(const console_progress *progress, const line_facts *facts) {
    return progress->rank.is_given && facts->rank.is_given && facts->rank.at != progress->rank.at;
}

static void take_heading(console_progress *progress, const line_facts *facts) {
    if (!facts_are_heading(facts))
        return;

    /* A lone `epoch: 100` that follows no epoch 99 is a setting. */
    bool follows = facts->epoch.at <= progress->last_announced + 1;
    progress->last_announced = facts->epoch.at;
    if (!follows && facts->epoch.total == 0)
        return;

    progress->heading = facts->epoch;
    progress->has_keras_row = progress->has_keras_validation = false;
}

/* Deals with a line that makes no row, and says whether this is one that does. */
static bool admit(console_progress *progress, rows *into, line_facts *facts) {
    place_leading_number(progress, facts);
    if (is_other_rank(progress, facts))
        return false;

    if (facts->is_garbled) {
        rows_doubt(into, "a number runs into other text, as when two writers share a line");
        return false;
    }
    if (!facts_are_progress(facts)) {
        take_heading(progress, facts);
        return false;
    }

    if (!progress->rank.is_given)
        progress->rank = facts->rank;
    if (!facts->epoch.is_given)
        facts->epoch = progress->heading;
    else if (!is_same_count(facts->epoch, progress->heading))
        progress->heading.is_given = false;
    return true;
}

static data_split held_out_part(data_split split) {
    return split_is_held_out(split) ? split : SPLIT_NONE;
}

/* A name that says its own split needs no row of its own. */
static data_split row_of_pair(const line_facts *facts, const printed_pair *pair) {
    return held_out_part(pair->meaning.split ? facts->pairs->items[0].section : pair->section);
}

static void add_count(rows *into, const char *name, printed_count count) {
    if (count.is_given)
        rows_add(into, rows_column(into, span_of(name)), count.at);
}

static void make_row(rows *into, const line_facts *facts, data_split split) {
    bool is_begun = false;

    for (size_t i = 0; i < facts->pairs->count; i++) {
        const printed_pair *pair = &facts->pairs->items[i];
        if (row_of_pair(facts, pair) != split)
            continue;

        if (!is_begun) {
            add_count(into, "step", facts->step);
            add_count(into, "epoch", facts->epoch);
        }
        is_begun = true;
        rows_add(into, pair->known ? pair->known : rows_column(into, span_of(pair->name)),
                 pair->value.real);
    }
    if (!is_begun)
        return;

    into->open.time = facts->time;
    into->open.held_out = split == SPLIT_VALIDATION ? "val" : split == SPLIT_TEST ? "test" : NULL;
    rows_end(into);
}

static void make_rows(rows *into, const line_facts *facts) {
    make_row(into, facts, SPLIT_NONE);
    make_row(into, facts, SPLIT_VALIDATION);
    make_row(into, facts, SPLIT_TEST);
}

static void state_total(console_progress *progress, rows *into, const line_facts *facts) {
    bool is_global = facts->step_kind == WORD_GLOBAL_STEP ||
                     (facts->step_kind > WORD_BATCH && !facts->epoch.is_given);
    double total = is_global ? facts->step.total : progress->step.is_given ? 0 : facts->epoch.total;
    if (total == 0 || progress->total_steps > 0)
        return;

    progress->total_steps = total;
    rows_add_setting(
        into, (hparam){.name = must_strdup("total_steps"), .type = HPARAM_NUMBER, .number = total});
}

/* Whether all that the line measures is of held-out data. */
static bool is_held_out(const line_facts *facts) {
    for (size_t i = 0; i < facts->pairs->count; i++) {
        const printed_pair *pair = &facts->pairs->items[i];
        if ((pair->is_metric || !facts->metrics) && !split_is_held_out(pair->section) &&
            !split_is_held_out(pair->meaning.split))
            return false;
    }
    return true;
}

/* Whether the count of a held-out line is that of its own loop, and not the training's. */
static bool counts_own_batches(const console_progress *progress, const line_facts *facts) {
    if (!facts->step.is_given || facts->step_kind == WORD_GLOBAL_STEP)
        return false;
    if (!progress->step.is_given)
        return facts->step_kind == WORD_BATCH &&
               (split_is_held_out(facts->label) || split_is_held_out(facts->named));
    if (facts->step.total > 0 && facts->step.total != progress->step.total)
        return true;
    return facts->step.at + 1 < progress->step.at ||
           (facts->step_kind == WORD_BATCH && facts->step.total != progress->step.total);
}

static bool begins_pass(printed_count last, double at) {
    return last.at == last.total ||
           (at * 2 <= last.at && last.at * 2 >= fmin(last.total, LONG_PASS_STEPS));
}

/* Keeps a count of batches rising where no epoch tells its passes apart. Returns false for one that
 * falls back only a little, as when several processes print.
 */
static bool follow_step(console_progress *progress, line_facts *facts) {
    printed_count last = progress->step;
    if (!facts->step.is_given)
        return true;

    bool needs_carry = facts->step_kind == WORD_BATCH && !facts->epoch.is_given;
    if (needs_carry && last.is_given && (facts->step.at < last.at || progress->is_new_pass)) {
        if (!progress->is_new_pass && !begins_pass(last, facts->step.at))
            return false;
        progress->carry += fmax(last.total, last.at);
    }
    progress->is_new_pass = false;
    progress->step = facts->step;
    progress->epoch = facts->epoch;
    facts->step.at += needs_carry ? progress->carry : 0;
    return true;
}

static void add_held_out_line(console_progress *progress, rows *into, line_facts *facts) {
    bool ends_loop = facts->may_end_loop && facts->step.at == facts->step.total;

    if (!ends_loop && counts_own_batches(progress, facts)) {
        progress->announced = held_out_part(facts->label);
        return;
    }
    if (ends_loop || (facts->step_kind == WORD_BATCH && progress->carry > 0))
        facts->step.is_given = false;
    make_rows(into, facts);
}

static void label_pairs(line_facts *facts, data_split split) {
    for (size_t i = 0; i < facts->pairs->count; i++) {
        printed_pair *pair = &facts->pairs->items[i];
        pair->section = pair->section ? pair->section : split;
    }
}

static const column *first_metric(const line_facts *facts) {
    for (size_t i = 0; i < facts->pairs->count; i++) {
        if (facts->pairs->items[i].is_metric)
            return map_get(facts->columns, span_of(facts->pairs->items[i].name));
    }
    return NULL;
}

static void add_training_line(console_progress *progress, rows *into, line_facts *facts) {
    if (!follow_step(progress, facts))
        return;

    state_total(progress, into, facts);
    make_rows(into, facts);
    if (facts->step_kind >= WORD_STEP) {
        progress->reported = first_metric(facts);
        progress->reported_step = facts->step.at;
    }
}

void progress_add_line(console_progress *progress, rows *into, line_facts *facts) {
    bool is_counted = facts->step.is_given || facts->epoch.is_given;
    data_split announced = progress->announced;

    progress->announced = SPLIT_NONE;
    if (!admit(progress, into, facts)) {
        progress->announced = facts->is_message ? SPLIT_NONE : held_out_part(facts->label);
        return;
    }

    /* With an epoch, `steps` is as likely its length. */
    if (facts->step_kind == WORD_STEPS && facts->epoch.is_given && !progress->step.is_given &&
        facts->epoch.total > 0)
        facts->step.is_given = false;
    if (announced && !is_counted && !facts->step.is_given) {
        /* A batch of the held-out loop may take several lines. */
        if (facts_have_running_mean(facts)) {
            progress->announced = announced;
            return;
        }
        label_pairs(facts, announced);
    }

    if (is_held_out(facts))
        add_held_out_line(progress, into, facts);
    else
        add_training_line(progress, into, facts);
}

/* Whether a value that a bar keeps showing differs from what it last showed. */
static bool has_changed(console_progress *progress, column *of, double value) {
    size_t i = 0;

    while (i < progress->standing_count && progress->standing[i].of != of)
        i++;
    if (i == MAX_STANDING_VALUES)
        return false;

    double last = progress->standing[i].value;
    bool is_same = i < progress->standing_count && (last == value || (isnan(last) && isnan(value)));
    progress->standing_count += i == progress->standing_count;
    progress->standing[i] = (field){of, value};
    return !is_same;
}

static void keep_new_pairs(console_progress *progress, rows *into, line_facts *facts,
                           bool is_new_count) {
    size_t kept = 0;

    for (size_t i = 0; i < facts->pairs->count; i++) {
        const printed_pair *pair = &facts->pairs->items[i];
        span name = span_of(pair->name);
        bool stands = split_is_held_out(pair->meaning.split) || lex_ends_with(name, "_epoch");

        if (stands ? has_changed(progress, rows_column(into, name), pair->value.real)
                   : is_new_count)
            facts->pairs->items[kept++] = *pair;
    }
    facts->pairs->count = kept;
}

/* A validation loop's bar often has no title, but it has a length of its own. */
static bool is_other_loop(const console_progress *progress, const line_facts *facts) {
    if (split_is_held_out(facts->label))
        return true;
    return facts->step_kind == WORD_BATCH && progress->step.total > 0 &&
           facts->step.total != progress->step.total && facts->label != SPLIT_TRAIN &&
           is_same_count(facts->epoch, progress->epoch);
}

/* Lines may report at the global step what the bar shows at its place in the epoch. */
static bool is_behind_reports(const console_progress *progress, const line_facts *facts) {
    return progress->reported && facts->step_kind == WORD_BATCH &&
           facts->step.at < progress->reported_step && first_metric(facts) == progress->reported;
}

void progress_add_bar(console_progress *progress, rows *into, line_facts *facts,
                      printed_count count) {
    if (count.is_given)
        facts_add_count(facts, WORD_BATCH, count);

    /* Before its first step, a bar shows what is left from the pass before. */
    progress->announced = SPLIT_NONE;
    progress->is_new_pass |=
        count.at == 0 && count.total > 0 && count.total == progress->step.total &&
        progress->step.at * 2 >= count.total && !split_is_held_out(facts->label);
    if (!admit(progress, into, facts) || count.at == 0 || is_other_loop(progress, facts) ||
        is_behind_reports(progress, facts))
        return;

    bool is_same_pass = facts->epoch.is_given && is_same_count(facts->epoch, progress->epoch);
    if (is_same_pass && facts->step.at < progress->step.at && facts->step.at > 1)
        return;

    bool is_redrawn = is_same_count(facts->step, progress->step) &&
                      is_same_count(facts->epoch, progress->epoch) &&
                      (facts->epoch.is_given || !progress->is_new_pass);
    if (!follow_step(progress, facts))
        return;
    keep_new_pairs(progress, into, facts, !is_redrawn);
    make_rows(into, facts);
}

static size_t first_held_out_pair(const line_facts *facts) {
    size_t i = 0;

    while (i < facts->pairs->count && !split_is_held_out(facts->pairs->items[i].meaning.split))
        i++;
    return i;
}

/* An epoch has one row. A callback's message may end the full bar before the validation's results
 * are added to it, and a later bar without them is that of `evaluate`.
 */
void progress_add_keras_bar(console_progress *progress, rows *into, line_facts *facts,
                            bool is_redrawn) {
    size_t first = first_held_out_pair(facts);
    bool has_validation = first < facts->pairs->count;

    if (!progress->heading.is_given || progress->has_keras_validation ||
        (!has_validation && (is_redrawn || progress->has_keras_row)))
        return;

    if (progress->has_keras_row) {
        facts->pairs->count -= first;
        memmove(facts->pairs->items, facts->pairs->items + first,
                facts->pairs->count * sizeof *facts->pairs->items);
    }
    progress->has_keras_row = true;
    progress->has_keras_validation = has_validation;
    facts->epoch = progress->heading;
    facts->step.is_given = false;
    state_total(progress, into, facts);
    make_rows(into, facts);
}

void progress_archive(console_progress *progress, rows *into, archive *kept) {
    archive_bytes(kept, progress, offsetof(console_progress, reported));
    progress->reported = rows_archive_column(into, kept, progress->reported);
    archive_value(kept, &progress->reported_step);
    archive_value(kept, &progress->has_keras_row);
    archive_value(kept, &progress->has_keras_validation);

    size_t count = archive_count(kept, progress->standing_count);
    progress->standing_count =
        archive_require(kept, count <= MAX_STANDING_VALUES) ? count : progress->standing_count;
    for (size_t i = 0; i < progress->standing_count; i++) {
        field *each = &progress->standing[i];
        each->of = rows_archive_column(into, kept, each->of);
        archive_value(kept, &each->value);
    }
}
