/* /api/layers: each run's layers from input to output, with the series that are about each. */
#include "api/routes.h"
#include "base/clock.h"
#include "base/map.h"
#include "base/memory.h"

/* The series of one layer. They are borrowed. */
typedef LIST(const layer_series *) layer;

static void add_series(json *to, const layer_series *each) {
    json_open_object(to, NULL);
    json_add_text(to, "tag", each->series->view->tag->text);
    json_add_text(to, "kind", kind_name(each->series->view->kind));
    json_add_text(to, "part", layer_part_name(each->part));
    json_add_step(to, "last_step", each->recent[0].at.step);
    json_add_figure(to, "size", layer_size(each, &each->recent[0]));
    json_close_object(to);
}

static void add_layer(json *to, const layer *members) {
    json_open_object(to, NULL);
    json_add_text(to, "name", members->items[0]->layer);
    json_open_array(to, "series");
    for (size_t i = 0; i < members->count; i++)
        add_series(to, members->items[i]);
    json_close_array(to);
    json_close_object(to);
}

/* Outputs come in the order of a forward pass, and name layers with no weights too. So they set the
 * order, and the layers without any follow.
 */
static void add_layers(json *to, const layer_series *all, size_t count) {
    layer *layers = must_zalloc(count, sizeof *layers);
    LIST(layer *) order = {0};
    map by_name = {0};

    for (size_t i = 0; i < count; i++) {
        layer *own = map_get(&by_name, span_of(all[i].layer));
        own = own ? own : &layers[i];
        map_put(&by_name, span_of(all[i].layer), own);
        *list_add(own) = &all[i];
    }

    bool *is_placed = must_zalloc(count, sizeof *is_placed);
    for (int pass = 0; pass < 2; pass++) {
        for (size_t i = 0; i < count; i++) {
            layer *own = map_get(&by_name, span_of(all[i].layer));
            if (!is_placed[own - layers] && (pass || all[i].part == LAYER_ACTIVATIONS)) {
                is_placed[own - layers] = true;
                *list_add(&order) = own;
            }
        }
    }

    json_open_array(to, "layers");
    for (size_t i = 0; i < order.count; i++)
        add_layer(to, order.items[i]);
    json_close_array(to);

    for (size_t i = 0; i < count; i++)
        list_free(&layers[i]);
    free(layers);
    free(is_placed);
    list_free(&order);
    map_free(&by_name);
}

static void add_run(json *to, const api *from, const char *name, scan *walk) {
    selection numeric = selection_of_run(&name);
    numeric.kinds = kinds_with_numbers();
    run_view alone = {.series = view_series(from->data, &numeric)};
    trial judged = trial_open(&(run_view_list){&alone, 1, 1}, &(bool){false}, from->judging, walk);

    if (judged.layers.count) {
        json_open_object(to, NULL);
        json_add_text(to, "name", name);
        add_layers(to, judged.layers.items, judged.layers.count);
        json_close_object(to);
    }
    trial_close(&judged);
    series_views_free(&alone.series);
}

reply route_layers(const api *from, const query *asked) {
    run_view_list runs = view_runs(from->data, &asked->which, clock_wall_s());
    scan *walk = scan_new();
    reply answer;
    json to = reply_open_object(&answer);

    json_open_array(&to, "runs");
    for (size_t i = 0; i < runs.count; i++)
        add_run(&to, from, runs.items[i].name->text, walk);
    json_close_array(&to);
    run_views_free(&runs);
    free(walk);
    return reply_close_object(&answer);
}
