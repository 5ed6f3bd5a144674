/* A list of steps is an axis, and each other list belongs to an axis of its own length. Item i of
 * an axis and of its members make a row. A document with no axis has its rows by position alone.
 */
#include "formats/text/json_lists.h"

#include <math.h>

#include "base/memory.h"
#include "formats/text/json_row.h"

enum { ITEM_BYTES = 8, MAX_AXES = 256 };

/* An item is a double, or else a NaN that no text gives. That has a string's offset in its low
 * half, or stands for a null.
 */
static const uint64_t TEXT_ITEM = UINT64_C(0xfffc000000000000), NULL_ITEM = UINT64_MAX;

struct kept_list {
    column *of;
    size_t first, count, numbers;
    uint64_t lines_before;
    const char *cause; /* of leaving it out */
    kept_list *next;   /* member of the same axis */
};

typedef struct {
    kept_list *steps, *members;
    span scope; /* what the names that it is meant for start with, such as `val/` */
    column_use use;
    int rank;
    size_t position; /* of its next row */
} axis;

typedef LIST(axis) axis_list;

bool json_lists_open(json_lists *kept, rows *into, span name) {
    if (kept->lists.count == MAX_COLUMNS) {
        rows_doubt(into, "the file has more than the limit of %d lists", MAX_COLUMNS);
        return false;
    }

    kept->items.may_fail = kept->texts.may_fail = true;
    kept->open = must_alloc(sizeof *kept->open);
    *kept->open = (kept_list){.of = rows_column(into, name),
                              .first = kept->items.size / ITEM_BYTES,
                              .lines_before = into->lines_ended};
    *list_add(&kept->lists) = kept->open;
    return true;
}

bool json_lists_add(json_lists *kept, rows *into, const json_token *scalar) {
    uint64_t item = NULL_ITEM;
    double real;
    span text;

    if (json_read_number(scalar, &kept->scratch, &real, &text)) {
        item = load_u64(&real);
        kept->open->numbers++;
    } else if (text.size) {
        item = TEXT_ITEM | kept->texts.size;
        buffer_append(&kept->texts, text.data, text.size);
        buffer_append(&kept->texts, "", 1);
    }
    buffer_append(&kept->items, &item, ITEM_BYTES);
    kept->open->count++;

    if (kept->items.has_failed || kept->texts.has_failed)
        rows_doubt(into, "there is not enough memory for the file's lists");
    else if (kept->items.size + kept->texts.size > (size_t)MAX_LISTED_VALUES * ITEM_BYTES)
        rows_doubt(into, "the lists have more than the limit of %d values; JSON Lines has none",
                   MAX_LISTED_VALUES);
    else
        return true;
    return false;
}

size_t json_lists_count(const json_lists *kept) {
    return kept->open->count;
}

void json_lists_reject(json_lists *kept, const char *cause) {
    kept->items.size = kept->open->first * ITEM_BYTES;
    kept->open->cause = kept->open->numbers ? cause : NULL;
    kept->open->count = kept->open->numbers = 0;
    kept->open = NULL;
}

static const char *item_at(const json_lists *kept, const kept_list *list, size_t position) {
    return kept->items.data + (list->first + position) * ITEM_BYTES;
}

static void add_item(const json_lists *kept, rows *into, const kept_list *list, size_t position) {
    uint64_t item = load_u64(item_at(kept, list, position));

    if (item < TEXT_ITEM)
        rows_add(into, list->of, load_double(&item));
    else if (item != NULL_ITEM)
        rows_add_text(into, list->of, span_of(kept->texts.data + (uint32_t)item));
}

/* A configuration, or one line of a log, has many numbers and a few lists that measure nothing. */
static bool is_history(const json_lists *kept) {
    size_t count = 0;

    for (size_t i = 0; i < kept->lists.count; i++) {
        const kept_list *list = kept->lists.items[i];
        if (list->of && list->numbers && column_is_metric(list->of))
            return true;
        count += list->of && list->numbers;
    }
    return count && count >= kept->lone_numbers;
}

/* The `val/` of `val/step`, or the `val_` of `val_step`, but nothing of `loss_step`. */
static span scope_of(const column *of) {
    const char *mark = strrchr(of->name, '/');
    char word[16] = "";

    if (!mark && (mark = strchr(of->name, '_'))) {
        if ((size_t)(mark - of->name) < sizeof word)
            memcpy(word, of->name, (size_t)(mark - of->name));
        mark = split_of_folder(word) ? mark : NULL;
    }
    return (span){(const uint8_t *)of->name, mark ? (size_t)(mark - of->name) + 1 : 0};
}

static bool is_whole_throughout(const json_lists *kept, const kept_list *list) {
    for (size_t i = 0; i < list->count; i++) {
        double step = load_double(item_at(kept, list, i));
        if (step != floor(step))
            return false;
    }
    return true;
}

/* A list that is called `steps` or `epochs` holds what one called `step` or `epoch` does. */
static column_use use_as_axis(const column *of) {
    if (of->use != COLUMN_COUNT)
        return of->use;

    column *singular = column_new((span){(const uint8_t *)of->name, of->name_size - 1});
    column_use use = singular->step_rank ? singular->use : of->use;
    free(singular);
    return use;
}

/* Its rank is 0 if it is none. A name such as `loss/epoch` is told apart by its fractions. */
static axis axis_of(const json_lists *kept, kept_list *list) {
    span scope = scope_of(list->of);
    axis made = {list, NULL, {scope.data, 0}, use_as_axis(list->of), list->of->step_rank, 0};

    if (scope.size && scope.size < list->of->name_size) {
        column *rest = column_new(span_after(column_name(list->of), scope.size));
        if (rest->step_rank && (made.rank || is_whole_throughout(kept, list)))
            made = (axis){list, NULL, scope, use_as_axis(rest), rest->step_rank, 0};
        free(rest);
    }
    return made;
}

/* Keeps the best of each scope, and the best of all first. */
static void offer_axis(axis_list *axes, axis offered) {
    size_t at = 0;

    while (at < axes->count && !span_equal(axes->items[at].scope, offered.scope))
        at++;
    if (at == MAX_AXES || (at < axes->count && axes->items[at].rank >= offered.rank))
        return;

    *(at < axes->count ? &axes->items[at] : list_add(axes)) = offered;
    if (offered.rank > axes->items[0].rank) {
        axes->items[at] = axes->items[0];
        axes->items[0] = offered;
    }
}

/* Epochs are no axis beside steps, as nothing says at which step each was. */
static axis_list find_axes(const json_lists *kept) {
    axis_list axes = {0};

    for (size_t i = 0; i < kept->lists.count; i++) {
        kept_list *list = kept->lists.items[i];
        axis offered = list->of && list->numbers ? axis_of(kept, list) : (axis){0};
        if (offered.rank)
            offer_axis(&axes, offered);
    }
    for (size_t i = axes.count; i-- > 1;) {
        if (axes.items[i].use != axes.items[0].use)
            list_remove(&axes, i);
    }
    return axes;
}

/* Of the axes of its length, it is the one with the narrowest scope around it, or the only one. */
static axis *choose_axis(const json_lists *kept, axis_list *axes, const kept_list *list) {
    axis *around = NULL, *any = NULL;
    size_t fitting = 0;

    for (size_t i = 0; i < axes->count; i++) {
        axis *each = &axes->items[i];
        if (each->steps->count != list->count && kept->open != list && kept->open != each->steps)
            continue;

        any = each;
        fitting++;
        if (span_starts_with(column_name(list->of), each->scope) &&
            (!around || each->scope.size > around->scope.size))
            around = each;
    }
    return around ? around : fitting == 1 ? any : NULL;
}

/* Goes backwards, so that members end up in the document's order. */
static void join_axes(const json_lists *kept, axis_list *axes, kept_list **without_axes) {
    for (size_t i = kept->lists.count; i--;) {
        kept_list *list = kept->lists.items[i];
        if (!list->of || !list->count)
            continue;

        axis *chosen = choose_axis(kept, axes, list);
        if (axes->count && !chosen) {
            list->cause = list->numbers ? "no list of steps matches its length" : NULL;
        } else if (!chosen || chosen->steps != list) {
            kept_list **members = chosen ? &chosen->members : without_axes;
            list->next = *members;
            *members = list;
        }
    }
}

static void doubt_lists(const json_lists *kept, rows *into) {
    uint64_t lines_ended = into->lines_ended;

    for (size_t i = 0; i < kept->lists.count; i++) {
        const kept_list *list = kept->lists.items[i];
        into->lines_ended = list->lines_before;
        if (list->of && list->cause)
            rows_doubt(into, "\"%s\" is left out, as %s", list->of->name, list->cause);
    }
    into->lines_ended = lines_ended;
}

/* Takes out the members that end here, so that short lists cost nothing beside a long one. */
static void end_row(const json_lists *kept, rows *into, kept_list **members, size_t position) {
    while (*members) {
        kept_list *list = *members;
        add_item(kept, into, list, position);
        if (position + 1 == list->count)
            *members = list->next;
        else
            members = &list->next;
    }
    rows_end(into);
}

static double next_step(const json_lists *kept, const axis *of) {
    return load_double(item_at(kept, of->steps, of->position));
}

/* The one whose next step is the lowest, so that rows come as they were logged. */
static axis *next_axis(const json_lists *kept, axis_list *axes) {
    axis *next = NULL;

    for (size_t i = 0; i < axes->count; i++) {
        axis *each = &axes->items[i];
        if (each->position < each->steps->count &&
            (!next || next_step(kept, each) < next_step(kept, next)))
            next = each;
    }
    return next;
}

static void yield_by_axes(const json_lists *kept, rows *into, axis_list *axes) {
    const axis *best = &axes->items[0];
    column *step = rows_column(into, span_after(column_name(best->steps->of), best->scope.size));

    for (size_t i = 0; i < axes->count; i++)
        axes->items[i].steps->of = step;
    for (axis *next; (next = next_axis(kept, axes)); next->position++) {
        add_item(kept, into, next->steps, next->position);
        end_row(kept, into, &next->members, next->position);
    }
}

void json_lists_yield(json_lists *kept, rows *into) {
    kept_list *without_axes = NULL;
    if (!is_history(kept))
        return;

    axis_list axes = find_axes(kept);
    join_axes(kept, &axes, &without_axes);
    doubt_lists(kept, into);
    if (axes.count)
        yield_by_axes(kept, into, &axes);
    for (size_t position = 0; without_axes; position++)
        end_row(kept, into, &without_axes, position);
    list_free(&axes);
}

void json_lists_free(json_lists *kept) {
    for (size_t i = 0; i < kept->lists.count; i++)
        free(kept->lists.items[i]);
    list_free(&kept->lists);
    buffer_free(&kept->items);
    buffer_free(&kept->texts);
    buffer_free(&kept->scratch);
    *kept = (json_lists){0};
}
