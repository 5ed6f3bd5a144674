#include "formats/text/placer.h"

#include "base/text.h"

enum { MAX_HELD_FIELDS = 1 << 16, MAX_STRIDES = 2 };

static const double MAX_STEP = 0x1p53;

static bool has_point_at(const placer *state, const column *of, int64_t step) {
    return of->last_attempt == state->attempt && of->last_step == step;
}

static bool is_ahead_of(const placer *state, const column *of, int64_t step) {
    return of->last_attempt == state->attempt && of->last_step > step;
}

static void add_point(placer *state, column *of, moment at, double value) {
    sink *into = state->into;

    of->last_step = at.step;
    of->last_attempt = state->attempt;
    if (of->open && of->generation == into->generation) {
        sink_note_step(into, of->open, at.step, 0);
        *draft_add(state->points, batch_draft(state->points, of->open->part)) =
            (point){at.step, at.time, load_u64(&value),
                    point_flags(NUMBER_FLOAT64, !isfinite(value), into->value_count++)};
        return;
    }

    sample scalar = sample_of_scalar(number_from_double(value));
    of->tag = of->tag ? of->tag : sink_find_tag(into, column_name(of), 0);
    if (!of->tag)
        return;

    sink_add(into, state->points, of->tag, &scalar, at, 0, 0);
    of->open = sink_scalar_track(into, of->tag);
    of->generation = into->generation;
}

static void set_total(placer *state, const field *given) {
    hparam_list *settings = &state->into->facts.hparams;
    const hparam *old = hparams_find(settings, given->of->name);

    if (isfinite(given->value) && (!old || old->number != given->value))
        rows_add_setting(&state->read, (hparam){text_clean(column_name(given->of)), HPARAM_NUMBER,
                                                given->value, NULL});
}

static bool is_value(const placer *state, const field *each) {
    const column *of = each->of;

    if (of->use == COLUMN_VALUE || of->name_hash == state->shape.lead_column)
        return true;
    return of->name_hash != state->shape.step_column && of->use != COLUMN_INDEX &&
           of->use != COLUMN_IGNORED && of->use != COLUMN_SETTING &&
           column_time(of, each->value) == 0;
}

/* A validation row may use the names of the training's rows, and must not mix with their curves.
 * Returns NULL for a mere count.
 */
static column *column_beside_training(placer *state, column *of, const placed_row *made) {
    bool is_plain_loss = of->meaning.role == ROLE_LOSS && !split_is_held_out(of->meaning.split);
    bool is_shared = made->copy.held_out ? of->is_in_lead_rows || is_plain_loss
                                         : of->is_in_lead_rows && made->step < state->lead_step;
    if (!is_shared || split_is_held_out(of->meaning.split))
        return of;
    if (of->step_rank || of->meaning.role == ROLE_COUNTER)
        return NULL;

    buffer name = {0};
    buffer_printf(&name, "%s/", made->copy.held_out ? made->copy.held_out : "val");
    buffer_append(&name, of->name, of->name_size);
    column *own = rows_column(&state->read, buffer_span(&name));
    buffer_free(&name);
    return own;
}

static void add_row(placer *state, const placed_row *made) {
    const field *fields = made->copy.fields.items;
    moment at = {made->step, made->copy.time};
    bool has_left_out = false;

    sink_note_line(state->into, made->copy.line);
    sink_note_time(state->into, at.time, 0);
    for (const field *each = fields; each < fields + made->copy.fields.count; each++) {
        column *of = each->of;
        if (of->use == COLUMN_SETTING)
            set_total(state, each);
        if (!is_value(state, each) ||
            (!made->is_lead && !(of = column_beside_training(state, of, made))))
            continue;

        of->is_in_lead_rows |= made->is_lead;
        if (made->has_own_step || !has_point_at(state, of, at.step))
            add_point(state, of, at, each->value);
        else
            has_left_out |= column_is_metric(of);
    }

    /* A console is full of summaries. */
    if (has_left_out && state->shape.syntax != SYNTAX_CONSOLE)
        sink_add_doubt(state->into, made->copy.line,
                       "it has no step, so values that the last step has already are left out");
    state->lead_step = made->is_lead ? at.step : state->lead_step;
    state->has_lead |= made->is_lead;
}

static const placed_row *held_lead(const placer *state) {
    for (size_t i = state->held.count; i-- > 0;) {
        if (state->held.items[i].is_lead)
            return &state->held.items[i];
    }
    return NULL;
}

/* `start` is the step from which a new attempt supersedes the old, or NULL if none has begun. */
static void release(placer *state, const int64_t *start) {
    if (start) {
        sink_note_start(state->into, (moment){*start, state->held.items[0].copy.time});
        state->attempt++;
        state->has_lead = false;
        state->lead_step = INT64_MIN;
    }
    for (size_t i = 0; i < state->held.count; i++) {
        add_row(state, &state->held.items[i]);
        list_free(&state->held.items[i].copy.fields);
    }
    state->held.count = state->held_fields = 0;
}

static void hold(placer *state, const placed_row *made) {
    placed_row *kept = list_add(&state->held);

    *kept = *made;
    kept->copy.fields = (row){0}.fields;
    for (size_t i = 0; i < made->copy.fields.count; i++)
        *list_add(&kept->copy.fields) = made->copy.fields.items[i];
    state->held_fields += made->copy.fields.count;
    if (state->held_fields > MAX_HELD_FIELDS)
        placer_flush(state);
}

/* Rows without the lead may count another thing, such as epochs. So only their own columns tell. */
static bool goes_back(const placer *state, const placed_row *made) {
    if (made->is_lead)
        return state->has_lead && made->step < state->lead_step;

    for (size_t i = 0; i < made->copy.fields.count; i++) {
        const column *of = made->copy.fields.items[i].of;
        if (!of->is_in_lead_rows && column_is_metric(of) && is_ahead_of(state, of, made->step))
            return true;
    }
    return false;
}

/* A new training may log less often than the old did, and still supersedes all of it. */
static void settle_held(placer *state, int64_t back, int64_t next, int64_t old_stride) {
    double stride = (double)next - (double)back;
    bool is_for_good = next <= state->lead_step || stride <= MAX_STRIDES * (double)old_stride;
    int64_t start = back > 0 && (double)back <= stride && stride != (double)old_stride ? 0 : back;

    release(state, is_for_good ? &start : NULL);
}

/* `stride` is that of the lead before this row. */
static void route(placer *state, const placed_row *made, int64_t stride) {
    if (state->held.count && made->is_lead) {
        const placed_row *back = held_lead(state);
        if (back)
            settle_held(state, back->step, made->step, stride);
        else if (!goes_back(state, made))
            release(state, NULL);
    }

    if (state->held.count || goes_back(state, made))
        hold(state, made);
    else
        add_row(state, made);
}

/* A console's lines of one step share its number. */
static bool repeats_a_metric(const placer *state, const row *made) {
    for (size_t i = 0; i < made->fields.count; i++) {
        const column *of = made->fields.items[i].of;
        if (column_is_metric(of) && !made->held_out && has_point_at(state, of, state->steps.last))
            return true;
    }
    return false;
}

static row_place find_place(placer *state, const row *made) {
    row_place found = {NAN, NAN, false, made->held_out != NULL, true};

    state->time = made->time > 0 ? made->time : state->time;
    for (const field *each = made->fields.items; each < made->fields.items + made->fields.count;
         each++) {
        const column *of = each->of;
        found.is_lead |= of->name_hash == state->shape.lead_column;
        if (of->use == COLUMN_VALUE)
            continue;

        if (of->name_hash == state->shape.step_column)
            found.step = each->value;
        else if (of->use == COLUMN_EPOCH)
            found.epoch = each->value;
        else if (column_time(of, each->value) > 0)
            state->time = column_time(of, each->value);
    }

    found.is_lead &= !found.is_held_out;
    if (state->shape.syntax == SYNTAX_CONSOLE && !state->shape.step_column)
        found.is_new = found.is_lead || repeats_a_metric(state, made);
    return found;
}

static void take_row(void *owner, const row *made) {
    placer *state = owner;
    row_place found = find_place(state, made);
    int64_t stride = state->steps.stride;
    bool is_counted = state->shape.step_column != 0, has_step = !is_counted || !isnan(found.step);

    if (is_counted && has_step &&
        !(found.step == floor(found.step) && fabs(found.step) <= MAX_STEP)) {
        sink_add_doubt(state->into, made->line,
                       "its step is no whole number below 2^53, so it is left out");
        return;
    }

    found.is_lead &= has_step;
    placed_row placed = {*made,
                         is_counted ? stepper_count(&state->steps, found)
                                    : stepper_number(&state->steps, found),
                         found.is_lead, has_step};
    placed.copy.time = state->shape.has_times ? state->time : 0;
    route(state, &placed, stride);
}

static void take_doubt(void *owner, uint64_t line, const char *cause) {
    placer *state = owner;
    sink_add_doubt(state->into, line, cause);
}

static void take_setting(void *owner, hparam setting) {
    placer *state = owner;
    hparam_list *settings = &state->into->facts.hparams;

    if (settings->count < MAX_HPARAMS_PER_FILE) {
        hparams_set(settings, setting);
        return;
    }
    sink_skip_hparams(state->into, 0, 1);
    free(setting.name);
    free(setting.text);
}

void placer_start(placer *made, layout shape, const char *path) {
    *made = (placer){.shape = shape,
                     .read = {.taker = {made, take_row, take_doubt, take_setting},
                              .path = path,
                              .ignores_held_out = shape.is_all_held_out},
                     .attempt = 1,
                     .lead_step = INT64_MIN};
}

void placer_archive(placer *state, archive *kept) {
    rows_archive(&state->read, kept);
    stepper_archive(&state->steps, kept);
    archive_value(kept, &state->attempt);
    archive_value(kept, &state->time);
    archive_value(kept, &state->has_lead);
    archive_value(kept, &state->lead_step);
    archive_value(kept, &state->held_fields);
    archive_list_count(kept, &state->held);
    for (size_t i = 0; i < state->held.count; i++) {
        placed_row *each = &state->held.items[i];
        rows_archive_row(&state->read, kept, &each->copy);
        archive_value(kept, &each->step);
        archive_value(kept, &each->is_lead);
        archive_value(kept, &each->has_own_step);
    }
}

void placer_flush(placer *state) {
    if (state->held.count)
        release(state, held_lead(state) ? &held_lead(state)->step : NULL);
}

void placer_free(placer *unwanted) {
    for (size_t i = 0; i < unwanted->held.count; i++)
        list_free(&unwanted->held.items[i].copy.fields);
    list_free(&unwanted->held);
    stepper_free(&unwanted->steps);
    rows_free(&unwanted->read);
}
