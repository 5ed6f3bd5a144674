#include "health/layers.h"

#include <strings.h>

#include "base/map.h"
#include "base/memory.h"
#include "base/text.h"
#include "health/trial.h"
#include "os/terminal.h"
#include "query/backscan.h"

/* The parts of a tag that say what is logged, and not of which layer. */
static const char *const NOT_LAYERS[] = {
    "weight",         "weights",    "kernel",  "bias",       "biases",      "gamma",
    "beta",           "grad",       "grads",   "gradient",   "gradients",   "activation",
    "activations",    "output",     "outputs", "histogram",  "summaries",   "grad_norm",
    "update_ratio",   "dead_units", "params",  "parameters", "moving_mean", "moving_variance",
    "pre_activations"};

static bool is_not_layer(const char *word, size_t size) {
    /* TensorFlow numbers its variables, as in kernel:0 and kernel_0. */
    if (size > 2 && word[size - 1] == '0' && strchr(":_", word[size - 2]))
        size -= 2;

    for (size_t i = 0; i < COUNT_OF(NOT_LAYERS); i++) {
        if (strlen(NOT_LAYERS[i]) == size && strncasecmp(word, NOT_LAYERS[i], size) == 0)
            return true;
    }
    return false;
}

/* Takes such parts off both ends, but leaves one. */
static char *name_layer(const char *tag) {
    const char *start = tag, *end = tag + strlen(tag);
    size_t size = strcspn(start, "/");

    if (start[size] && is_not_layer(start, size))
        start += size + 1;
    for (const char *at = end; at > start; at--) {
        if (!strchr("/.", at[-1]))
            continue;
        if (at - 1 == start || !is_not_layer(at, (size_t)(end - at)))
            break;
        end = at - 1;
    }
    return must_format("%.*s", (int)(end - start), start);
}

bool layer_part_of(const trial_series *each, layer_part *part) {
    static const struct {
        const char *prefix;
        layer_part part;
    } scalars[] = {{"grad_norm/", LAYER_GRAD_NORM},
                   {"update_ratio/", LAYER_UPDATE_RATIO},
                   {"dead_units/", LAYER_DEAD_UNITS}};
    tag_role role = each->meaning.role;

    if (each->view->kind != KIND_SCALAR) {
        *part = role == ROLE_WEIGHT     ? LAYER_WEIGHTS
                : role == ROLE_GRADIENT ? LAYER_GRADIENTS
                                        : LAYER_ACTIVATIONS;
        return role == ROLE_WEIGHT || role == ROLE_GRADIENT || role == ROLE_ACTIVATION;
    }
    for (size_t i = 0; i < COUNT_OF(scalars); i++) {
        *part = scalars[i].part;
        if (span_starts_with(span_of(each->view->tag->text), span_of(scalars[i].prefix)))
            return true;
    }
    return false;
}

/* Returns false if no point of the series counts. */
static bool read_ends(scan *walk, layer_series *each) {
    const series_view *view = each->series->view;
    point_filter all = filter_all();
    backscan backwards;

    scan_start(walk, view, &all, NO_SMOOTHING);
    if (!scan_next_points(walk))
        return false;

    /* The position is the place in the file here, which orders series that begin at one time. */
    each->first = (located_point){.at = walk->points[0]};
    if (walk->payloads) {
        each->first.figures = walk->payloads[0].figures;
        each->first.position = walk->payloads[0].offset + walk->payloads[0].index;
    }

    backscan_start(&backwards, view, &all);
    while (each->recent_count < LAYER_RECENT &&
           backscan_next(&backwards, &each->recent[each->recent_count]))
        each->recent_count++;
    backscan_free(&backwards);
    return true;
}

static int compare_first_logged(const void *left, const void *right) {
    const layer_series *a = left, *b = right;
    int order = COMPARE(a->series->run_index, b->series->run_index);

    if (!order)
        order = COMPARE(a->part, b->part);
    if (!order)
        order = COMPARE(time_key(a->first.at.time), time_key(b->first.at.time));
    if (!order)
        order = COMPARE(a->first.position, b->first.position);
    return order ? order
                 : terminal_compare_names(a->series->view->tag->text, b->series->view->tag->text);
}

static int compare_places(const void *left, const void *right) {
    const layer_series *a = left, *b = right;
    int order = COMPARE(a->series->run_index, b->series->run_index);

    if (!order)
        order = COMPARE(a->depth, b->depth);
    if (!order)
        order = COMPARE(a->place, b->place);
    return order ? order : compare_first_logged(a, b);
}

static bool are_alike(const layer_series *a, const layer_series *b) {
    return a->series->run_index == b->series->run_index && a->part == b->part;
}

/* So outputs and weights take turns even where they name their layers differently. */
static void measure_depths(layer_series_list *all) {
    for (size_t from = 0, to = 0; from < all->count; from = to) {
        while (to < all->count && are_alike(&all->items[from], &all->items[to]))
            to++;
        for (size_t i = from; i < to; i++)
            all->items[i].depth = ((double)(i - from) + 0.5) / (double)(to - from);
    }
}

/* A layer stands where its first series does. Gradients arrive backwards, so they count last. */
static void sort_by_layer(layer_series_list *all) {
    map first_by_name = {0};

    list_sort(all, compare_first_logged);
    measure_depths(all);
    for (size_t i = 0; i < all->count; i++) {
        layer_series *each = &all->items[i];
        const layer_series *first = map_get(&first_by_name, span_of(each->layer));
        bool is_known = first && first->series->run_index == each->series->run_index;

        each->place = is_known ? first->place : i;
        each->depth = is_known ? first->depth : each->depth;
        if (!is_known)
            map_put(&first_by_name, span_of(each->layer), each);
    }
    map_free(&first_by_name);
    list_sort(all, compare_places);
}

layer_series_list layers_find(scan *walk, const trial_series *series, size_t count) {
    layer_series_list found = {0};

    for (size_t i = 0; i < count; i++) {
        layer_series each = {.series = &series[i]};
        if (!layer_part_of(each.series, &each.part) || !read_ends(walk, &each))
            continue;

        each.layer = name_layer(each.series->view->tag->text);
        each.is_bias = text_find_ignoring_case(each.series->view->tag->text, "bias") != NULL;
        *list_add(&found) = each;
    }
    sort_by_layer(&found);
    return found;
}

void layers_free(layer_series_list *layers) {
    for (size_t i = 0; i < layers->count; i++)
        free(layers->items[i].layer);
    list_free(layers);
}

double layer_size(const layer_series *each, const located_point *at) {
    if (point_is_nonfinite(&at->at))
        return NAN;
    return each->series->view->kind == KIND_SCALAR ? fabs(number_to_double(point_value(&at->at)))
                                                   : at->figures.spread;
}

const char *layer_part_name(layer_part part) {
    static const char *const names[] = {"activations", "weights",      "gradients",
                                        "grad_norm",   "update_ratio", "dead_units"};
    return names[part];
}
