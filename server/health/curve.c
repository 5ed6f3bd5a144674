#include "health/curve.h"

#include "base/memory.h"

enum {
    MAX_DECODED_POINTS = 64 * CHUNK_POINTS,
    START_POINTS = 3,
    HEAD_POINTS = 256,
};

/* A segment that is part of the line, up to a step. */
typedef struct {
    const series_view *view;
    const segment_view *part;
    int64_t low_step, high_step;
} piece;

typedef LIST(piece) piece_list;

static piece piece_of(const series_view *view, const segment_view *part) {
    piece whole = {view, part, INT64_MAX, INT64_MIN};

    for (size_t i = 0; i < part->chunk_count; i++) {
        const summary *figures = &part->chunks[i]->figures;
        whole.low_step = figures->low_step < whole.low_step ? figures->low_step : whole.low_step;
        whole.high_step =
            figures->high_step > whole.high_step ? figures->high_step : whole.high_step;
    }
    if (part->stands.is_cut && part->stands.cutoff > whole.low_step)
        whole.high_step = part->stands.cutoff - 1;
    return whole;
}

/* A writer that ran beside the line takes over only if it got further. A resume always does. */
static void add_piece(piece_list *line, piece added) {
    const piece *last = line->count ? &line->items[line->count - 1] : NULL;

    if (added.part->stands.is_aside || standing_cuts(&added.part->stands, added.low_step) ||
        (last && last->view == added.view && !last->part->stands.is_continued &&
         added.high_step <= last->high_step))
        return;

    while (line->count && line->items[line->count - 1].low_step >= added.low_step)
        line->count--;
    if (line->count && line->items[line->count - 1].high_step >= added.low_step)
        line->items[line->count - 1].high_step = added.low_step - 1;
    *list_add(line) = added;
}

typedef struct {
    curve made;
    uint64_t cell_points;
    size_t start_points;
} builder;

static void add_cell(builder *so_far, cell added) {
    curve *made = &so_far->made;
    cell *last = made->cells.count ? &made->cells.items[made->cells.count - 1] : NULL;

    if (last && added.first_step < last->last_step) {
        made->points = made->cells.count = so_far->start_points = 0;
        if (made->head)
            made->head->cells.count = 0;
        last = NULL;
    }
    if (so_far->start_points < START_POINTS) {
        double share = 1.0 / (double)++so_far->start_points;
        made->start = made->start * (1 - share) + added.value * share;
    }

    made->points += added.points;
    if (!last || last->points >= so_far->cell_points) {
        made->cells.items[made->cells.count++] = added;
        return;
    }

    last->points += added.points;
    double share = (double)added.points / (double)last->points;
    last->value = last->value * (1 - share) + added.value * share;
    last->high = added.high > last->high ? added.high : last->high;
    last->last_step = added.last_step;
    last->last_time = added.last_time;
}

static void add_to_head(curve *made, cell added) {
    curve *head = made->head;

    if (head->cells.count + 1 != made->points)
        return;

    head->points = ++head->cells.count;
    head->cells.items[head->cells.count - 1] = added;
    head->start = made->start;
}

/* How many points may go into the curve as one. The first go in alone, for its start and head. */
static uint64_t room_in_cell(const builder *so_far) {
    const curve *made = &so_far->made;
    if (made->points < HEAD_POINTS)
        return 1;

    uint64_t held = made->cells.items[made->cells.count - 1].points;
    return held < so_far->cell_points ? so_far->cell_points - held : so_far->cell_points;
}

/* The first point must be finite. Takes those after it that are too, while the steps go on. */
static cell gather(const point *points, size_t most) {
    const double shrink = 0.5 / CHUNK_POINTS; /* so that no sum overflows */
    double first = number_to_double(point_value(points)), high = first, rise = 0;
    const point *last = points;

    while (last + 1 < points + most && last[1].step >= last->step &&
           !point_is_nonfinite(last + 1)) {
        double value = number_to_double(point_value(++last));
        rise += value * shrink - first * shrink;
        high = value > high ? value : high;
    }

    uint64_t count = (uint64_t)(last - points) + 1;
    double mean = count > 1 ? (first * shrink + rise / (double)count) / shrink : first;
    return (cell){mean, high, points->step, last->step, points->time, last->time, count};
}

static void add_points(builder *so_far, const point *points, size_t count) {
    const curve *made = &so_far->made;

    for (size_t i = 0; i < count;) {
        if (point_is_nonfinite(&points[i])) {
            i++;
            continue;
        }

        bool goes_back =
            made->points && points[i].step < made->cells.items[made->cells.count - 1].last_step;
        uint64_t room = goes_back ? 1 : room_in_cell(so_far);
        cell some = gather(&points[i], room < count - i ? (size_t)room : count - i);

        add_cell(so_far, some);
        if (made->head && made->points <= HEAD_POINTS)
            add_to_head(&so_far->made, some);
        i += (size_t)some.points;
    }
}

static void add_summary(builder *so_far, const summary *of) {
    if (summary_has_finite(of))
        add_cell(so_far, (cell){number_to_double(summary_mean(of)), number_to_double(of->max.value),
                                of->low_step, of->high_step, of->low_time, of->high_time,
                                of->count - of->nonfinite});
}

static void add_chunks(builder *so_far, scan *walk, const piece *each) {
    series_view alone = *each->view;
    point_filter filter = filter_all();

    alone.segments = (segment_view *)each->part;
    alone.segment_count = 1;
    filter.max_step = each->high_step;
    for (scan_start(walk, &alone, &filter, NO_SMOOTHING); scan_next(walk);) {
        if (so_far->cell_points >= CHUNK_POINTS && so_far->made.points && scan_whole(walk)) {
            add_summary(so_far, scan_whole(walk));
        } else {
            scan_decode(walk);
            add_points(so_far, walk->points, walk->count);
        }
    }
}

curve curve_make(scan *walk, const series_view *const *views, size_t count) {
    piece_list line = {0};
    uint64_t points = 0;

    for (size_t i = 0; i < count; i++) {
        for (size_t s = 0; s < views[i]->segment_count; s++)
            add_piece(&line, piece_of(views[i], &views[i]->segments[s]));
    }
    for (size_t i = 0; i < line.count; i++) {
        const segment_view *part = line.items[i].part;
        for (size_t c = 0; c < part->chunk_count; c++)
            points += part->chunks[c]->figures.low_step <= line.items[i].high_step
                          ? chunk_count(part->chunks[c])
                          : 0;
    }

    builder so_far = {.cell_points = points > MAX_DECODED_POINTS ? CHUNK_POINTS : 1};
    while (points > so_far.cell_points * CURVE_MAX_CELLS)
        so_far.cell_points *= 2;
    so_far.made.cells.capacity = (size_t)(points / so_far.cell_points) + 1;
    so_far.made.cells.items = must_alloc(so_far.made.cells.capacity * sizeof(cell));

    if (so_far.cell_points > 1) {
        so_far.made.head = must_zalloc(1, sizeof(curve));
        so_far.made.head->cells.items = must_zalloc(HEAD_POINTS, sizeof(cell));
    }

    for (size_t i = 0; i < line.count; i++)
        add_chunks(&so_far, walk, &line.items[i]);
    list_free(&line);
    return so_far.made;
}

void curve_free(curve *unwanted) {
    if (unwanted->head)
        list_free(&unwanted->head->cells);
    free(unwanted->head);
    unwanted->head = NULL;
    list_free(&unwanted->cells);
}

void curve_flip(curve *changed) {
    for (curve *line = changed; line; line = line->head) {
        line->start = -line->start;
        for (cell *each = line->cells.items; each < line->cells.items + line->cells.count; each++)
            each->high = each->value = -each->value;
    }
}

/* Hoare's selection. Afterwards no value before `rank` is greater, and none after it smaller. */
static void select_rank(double *values, ptrdiff_t count, ptrdiff_t rank) {
    for (ptrdiff_t low = 0, high = count - 1; low < high;) {
        double pivot = values[rank];
        ptrdiff_t left = low, right = high;

        while (left <= right) {
            while (left < high && values[left] < pivot)
                left++;
            while (right > low && pivot < values[right])
                right--;
            if (left <= right) {
                double moved = values[left];
                values[left++] = values[right];
                values[right--] = moved;
            }
        }
        low = right < rank ? left : low;
        high = rank < left ? right : high;
    }
}

double quantile(double *values, size_t count, double share) {
    double place = share * (double)(count - 1), above = INFINITY;
    size_t rank = (size_t)place;

    if (rank >= count)
        return NAN;
    select_rank(values, (ptrdiff_t)count, (ptrdiff_t)rank);
    if (place == (double)rank)
        return values[rank];

    for (size_t i = rank + 1; i < count; i++)
        above = values[i] < above ? values[i] : above;
    double part = place - (double)rank;
    return above == values[rank] ? above : values[rank] * (1 - part) + above * part;
}

double curve_level(const curve *of, size_t from, size_t to) {
    double values[CURVE_MAX_CELLS + 1];

    values[0] = 0;
    for (size_t i = from; i < to; i++)
        values[i - from] = of->cells.items[i].value;
    return median(values, to - from);
}

double curve_noise(const curve *of, size_t from, size_t to) {
    double changes[CURVE_MAX_CELLS];

    if (to - from < 2)
        return 0;
    for (size_t i = from; i + 1 < to; i++)
        changes[i - from] = fabs(of->cells.items[i + 1].value - of->cells.items[i].value);
    return median(changes, to - from - 1) / MEDIAN_DISTANCE;
}

uint64_t curve_points(const curve *of, size_t from, size_t to) {
    uint64_t points = 0;

    for (size_t i = from; i < to; i++)
        points += of->cells.items[i].points;
    return points;
}

curve_window curve_lowest(const curve *of, size_t to, size_t width) {
    curve_window lowest = {INFINITY, 0, 0};

    width = width < to ? width : to;
    for (size_t from = 0, last = to - width;; from += (width + 1) / 2) {
        from = from < last ? from : last;
        double level = curve_level(of, from, from + width);
        if (level < lowest.level)
            lowest = (curve_window){level, from, from + width};
        if (from == last)
            return lowest;
    }
}

size_t curve_twentieth(const curve *of, size_t fewest) {
    size_t cells = of->cells.count / 20;
    return cells > fewest ? cells : fewest;
}
