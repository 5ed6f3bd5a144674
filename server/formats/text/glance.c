#include "formats/text/glance.h"

#include <math.h>
#include <strings.h>

#include "base/memory.h"
#include "base/text.h"
#include "formats/text/excerpt.h"
#include "formats/text/syntax.h"

enum { MAX_ROWS = 256, MIN_PAIRS = 3, PIECE_BYTES = 256 << 10 };

typedef struct {
    LIST(row) kept; /* these own their fields */
    size_t doubts;
    rows read;
} first_rows;

static void take_row(void *owner, const row *made) {
    first_rows *taken = owner;
    if (taken->kept.count == MAX_ROWS)
        return;

    row *copy = list_add(&taken->kept);
    *copy = (row){.time = made->time, .held_out = made->held_out, .line = made->line};
    for (const field *each = made->fields.items; each < made->fields.items + made->fields.count;
         each++) {
        *list_add(&copy->fields) = *each;
        copy->time = copy->time > 0 ? copy->time : column_time(each->of, each->value);
        each->of->numbers += !made->held_out;
        each->of->has_fraction |= each->value != floor(each->value);
    }
}

static void take_doubt(void *owner, uint64_t line, const char *cause) {
    first_rows *taken = owner;

    (void)line, (void)cause;
    taken->doubts += taken->kept.count < MAX_ROWS;
}

static void take_setting(void *owner, hparam setting) {
    (void)owner;
    free(setting.name);
    free(setting.text);
}

/* NULL if the row has none. */
static const double *value_in(const row *one, const column *of) {
    for (size_t i = 0; i < one->fields.count; i++) {
        if (one->fields.items[i].of == of)
            return &one->fields.items[i].value;
    }
    return NULL;
}

static bool is_training_loss(const column *of) {
    return column_is_metric(of) && of->meaning.role == ROLE_LOSS &&
           !split_is_held_out(of->meaning.split);
}

static int fit_as_lead(const column *of) {
    if (is_training_loss(of))
        return 4 + (PART_AUXILIARY - (int)of->meaning.part);
    if (column_is_metric(of))
        return split_is_held_out(of->meaning.split) ? 2 : 3;
    return of->use == COLUMN_VALUE || of->use == COLUMN_OF_DATA;
}

/* The choice must not depend on the order of the columns, which copies need not share. */
static bool is_better_lead(const column *a, const column *b) {
    if (fit_as_lead(a) != fit_as_lead(b))
        return fit_as_lead(a) > fit_as_lead(b);
    return a->numbers != b->numbers ? a->numbers > b->numbers : strcmp(a->name, b->name) < 0;
}

/* MLflow's metric may be called `epoch`, and leads all the same. */
static const column *choose_lead(const first_rows *taken, syntax_kind kind) {
    const column *best = NULL;
    size_t position = 0;

    for (const column *each; (each = map_next(&taken->read.columns, &position));) {
        bool may_lead =
            kind == SYNTAX_MLFLOW ? strcmp(each->name, MLFLOW_STEP) != 0 : fit_as_lead(each) > 0;
        if (each->numbers && may_lead && (!best || is_better_lead(each, best)))
            best = each;
    }
    return best;
}

static double epoch_of(const row *one) {
    for (size_t i = 0; i < one->fields.count; i++) {
        if (one->fields.items[i].of->use == COLUMN_EPOCH)
            return one->fields.items[i].value;
    }
    return 0;
}

/* How a column moves from each of the lead's rows to the next. A new epoch counts as up. */
typedef struct {
    size_t count, up, same, down;
} trend;

static trend trend_of(const first_rows *taken, const column *step, const column *lead) {
    trend found = {0};
    double last = 0, last_epoch = 0;

    for (const row *each = taken->kept.items; each < taken->kept.items + taken->kept.count;
         each++) {
        const double *value = each->held_out || !value_in(each, lead) ? NULL : value_in(each, step);
        if (!value)
            continue;

        bool rises = *value > last || epoch_of(each) > last_epoch;
        found.up += found.count && rises;
        found.same += found.count && !rises && *value == last;
        found.down += found.count++ && !rises && *value != last;
        last = *value;
        last_epoch = epoch_of(each);
    }
    return found;
}

/* Whether most of the lead's rows have it, and it mostly rises. */
static bool counts_rows(const first_rows *taken, const column *step, const column *lead) {
    trend moves = trend_of(taken, step, lead);

    bool may_repeat =
        strcasecmp(step->name, "step") == 0 || strcasecmp(step->name, "global_step") == 0;

    return 2 * moves.count >= lead->numbers &&
           (moves.count <= MIN_PAIRS ||
            ((may_repeat || moves.up >= moves.same) && moves.up >= 2 * moves.down));
}

/* As in a ranking of checkpoints. Numbering such rows would give them steps that they never had. */
static bool is_out_of_order(const first_rows *taken, const column *lead) {
    size_t position = 0;

    for (const column *each; (each = map_next(&taken->read.columns, &position));) {
        bool is_count = each->use == COLUMN_EPOCH || strcasecmp(each->name, "step") == 0;
        trend moves = is_count ? trend_of(taken, each, lead) : (trend){0};
        if (moves.down > 1 && 2 * moves.down > moves.up + moves.same)
            return true;
    }
    return false;
}

static const column *choose_step(const first_rows *taken, const column *lead, syntax_kind kind) {
    const column *best = NULL;
    size_t position = 0;

    if (kind == SYNTAX_MLFLOW)
        return map_get(&taken->read.columns, span_of(MLFLOW_STEP));
    for (const column *each; (each = map_next(&taken->read.columns, &position));) {
        int order = best ? COMPARE(each->step_rank, best->step_rank) : each->step_rank;
        if ((order > 0 || (best && !order && strcmp(each->name, best->name) < 0)) &&
            each->numbers && !each->has_fraction && counts_rows(taken, each, lead))
            best = each;
    }
    return best;
}

/* Without a step, only its names can tell a log from a data set or a table of results. */
static bool has_names_of_a_log(const first_rows *taken, const column *lead, bool has_step) {
    size_t position = 0, known = 0, unknown = 0, metrics = 0;

    for (const column *each; (each = map_next(&taken->read.columns, &position));) {
        bool names_rows =
            each->has_varied_text && each->use != COLUMN_TIME && each->use != COLUMN_MODE;
        if (each->use == COLUMN_OF_DATA ? names_rows || (!has_step && each->numbers + each->texts)
                                        : names_rows && !has_step)
            return false;

        bool is_known =
            each->use != COLUMN_VALUE || each->meaning.role != ROLE_NONE || each->meaning.is_game;
        known += is_known && each->numbers;
        unknown += !is_known && each->numbers;
        metrics += column_is_metric(each) && each->numbers;
    }
    return has_step || (known > unknown &&
                        (lead->meaning.part == PART_TOTAL || lead->meaning.is_game || metrics > 1));
}

/* Whether it shows by itself that the rows are a training's. A game's rounds do not. */
static bool is_telling(const first_rows *taken, const column *step, const column *lead) {
    trend moves = step ? trend_of(taken, step, lead) : (trend){0};

    return step && (step->use == COLUMN_STEP || step->use == COLUMN_EPOCH) &&
           (moves.up || moves.count <= MIN_PAIRS);
}

/* Final scores have a last epoch, and a log that has just begun its first. */
static bool may_be_first_row(const first_rows *taken, const column *lead, const column *step) {
    const double *at = value_in(taken->kept.items, step);

    return taken->kept.count > 1 ||
           (lead->meaning.role == ROLE_LOSS && !(step->use == COLUMN_EPOCH && at && *at > 1));
}

static bool has_epoch_beside(const first_rows *taken, const column *step) {
    const column *epoch = map_get(&taken->read.columns, span_of("epoch"));
    return epoch && epoch->numbers && step->use == COLUMN_STEP;
}

static bool is_log(const first_rows *taken, const column *lead, const column *step,
                   syntax_kind kind) {
    bool has_step = is_telling(taken, step, lead);
    bool is_reward = lead->meaning.is_game && lead->meaning.role == ROLE_SCORE;

    if (kind == SYNTAX_MLFLOW)
        return true;
    if (!column_is_metric(lead) &&
        !(has_step && lead->numbers > 1 && has_epoch_beside(taken, step)))
        return false;
    if (lead->numbers == 1 && !(has_step && may_be_first_row(taken, lead, step)))
        return false;
    if (kind == SYNTAX_CONSOLE)
        return step || lead->meaning.role == ROLE_LOSS || is_reward;
    if (!has_step && is_out_of_order(taken, lead))
        return false;

    bool is_counted_accuracy =
        step && step->use == COLUMN_COUNT && text_find_ignoring_case(lead->name, "acc");
    return (has_step || is_training_loss(lead) || is_reward || is_counted_accuracy) &&
           has_names_of_a_log(taken, lead, has_step);
}

static void describe(glance *seen, const first_rows *taken, bool is_unended) {
    const column *lead = choose_lead(taken, seen->shape.syntax);
    if (!lead || taken->doubts > 2 * taken->kept.count)
        return;

    const column *step = choose_step(taken, lead, seen->shape.syntax);
    seen->is = is_log(taken, lead, step, seen->shape.syntax) ? LIKENESS_LOG : LIKENESS_NUMBERS;
    seen->shape.lead_column = lead->name_hash;
    seen->shape.step_column = step ? step->name_hash : 0;
    seen->row_count = taken->kept.count;
    seen->has_one_row_unended = is_unended && taken->kept.count == 1;

    for (const row *each = taken->kept.items; each < taken->kept.items + taken->kept.count;
         each++) {
        const double *value = each->held_out ? NULL : value_in(each, lead),
                     *at = value_in(each, step);
        bool may_be_cut = is_unended && each->line == taken->read.lines_ended &&
                          seen->shape.syntax != SYNTAX_JSON_DOCUMENT;
        seen->shape.has_times |= value && each->time > 0;
        if (!value || may_be_cut || seen->first.count == OPENING_POINTS)
            continue;

        seen->first.steps[seen->first.count] = at ? *at : NAN;
        seen->first.values[seen->first.count++] = *value;
    }
}

static void read_file(void *state, const layout *shape, rows *into, int fd, uint64_t offset) {
    excerpt piece = {0};
    buffer text = {0};

    for (; !excerpt_read(&piece, fd, offset, PIECE_BYTES, shape->encoding) && piece.text.size;
         offset += piece.bytes.size) {
        buffer_append(&text, piece.text.data, piece.text.size);
        size_t used = syntax_of_kind(shape->syntax)->read(state, shape, into, buffer_span(&text));
        memmove(text.data, text.data + used, text.size -= used);
    }
    buffer_free(&text);
    excerpt_free(&piece);
}

static bool has_step_or_metric(const row *one) {
    for (size_t i = 0; i < one->fields.count; i++) {
        if (one->fields.items[i].of->step_rank || column_is_metric(one->fields.items[i].of))
            return true;
    }
    return false;
}

/* Reads the file if `fd` is one, and else the text. */
static glance look(span text, bool is_unended, int fd, uint64_t offset, layout shape,
                   const char *path) {
    const syntax *tried = syntax_of_kind(shape.syntax);
    void *state = must_zalloc(1, tried->state_size + 1);
    first_rows taken = {.read = {.taker = {&taken, take_row, take_doubt, take_setting},
                                 .path = path,
                                 .ignores_held_out = shape.is_all_held_out}};
    glance seen = {.shape = shape};

    if (fd >= 0)
        read_file(state, &shape, &taken.read, fd, offset);
    else
        tried->read(state, &shape, &taken.read, text);
    if (tried->peek && !taken.kept.count) {
        tried->peek(state, &taken.read);
        seen.needs_whole_file = taken.kept.count && has_step_or_metric(taken.kept.items);
    }
    describe(&seen, &taken, is_unended);

    size_t held_out = 0;
    for (size_t i = 0; i < taken.kept.count; i++)
        held_out += taken.kept.items[i].held_out != NULL;
    seen.shape.is_all_held_out |= held_out > 1 && held_out == taken.kept.count;

    if (tried->free_state)
        tried->free_state(state);
    free(state);
    for (size_t i = 0; i < taken.kept.count; i++)
        list_free(&taken.kept.items[i].fields);
    list_free(&taken.kept);
    rows_free(&taken.read);
    return seen;
}

glance glance_at(span text, bool is_unended, layout shape, const char *path) {
    glance seen = look(text, is_unended, -1, 0, shape, path);

    shape.is_all_held_out = seen.shape.is_all_held_out;
    return shape.is_all_held_out ? look(text, is_unended, -1, 0, shape, path) : seen;
}

glance glance_at_file(int fd, uint64_t offset, layout shape, const char *path) {
    return look((span){0}, false, fd, offset, shape, path);
}
