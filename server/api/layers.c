/* /api/layers: each run's layers from input to output, with the series that are about each. */
#include "api/routes.h"
#include "base/clock.h"

static void add_series(json *to, const layer_series *each) {
    json_open_object(to, NULL);
    json_add_text(to, "tag", each->series->view->tag->text);
    json_add_text(to, "kind", kind_name(each->series->view->kind));
    json_add_text(to, "part", layer_part_name(each->part));
    json_add_step(to, "last_step", each->recent[0].at.step);
    json_add_figure(to, "size", layer_size(each, &each->recent[0]));
    json_close_object(to);
}

static void add_layers(json *to, const layer_series_list *all) {
    json_open_array(to, "layers");
    for (size_t i = 0; i < all->count;) {
        size_t place = all->items[i].place;

        json_open_object(to, NULL);
        json_add_text(to, "name", all->items[i].layer);
        json_open_array(to, "series");
        while (i < all->count && all->items[i].place == place)
            add_series(to, &all->items[i++]);
        json_close_array(to);
        json_close_object(to);
    }
    json_close_array(to);
}

static void add_run(json *to, const api *from, const char *name, health_scratch *scratch) {
    selection numeric = selection_of_run(&name);
    numeric.kinds = kinds_with_numbers();
    run_view alone = {.series = view_series(from->data, &numeric)};
    trial judged =
        trial_open(&(run_view_list){&alone, 1, 1}, &(bool){false}, from->judging, scratch);

    if (trial_layers(&judged)->count) {
        json_open_object(to, NULL);
        json_add_text(to, "name", name);
        add_layers(to, trial_layers(&judged));
        json_close_object(to);
    }
    trial_close(&judged);
    series_views_free(&alone.series);
}

reply route_layers(const api *from, const query *asked) {
    run_view_list runs = view_runs(from->data, &asked->which, clock_wall_s());
    health_scratch scratch = health_scratch_new();
    reply answer;
    json to = reply_open_object(&answer);

    json_open_array(&to, "runs");
    for (size_t i = 0; i < runs.count; i++)
        add_run(&to, from, runs.items[i].name->text, &scratch);
    json_close_array(&to);
    run_views_free(&runs);
    health_scratch_free(&scratch);
    return reply_close_object(&answer);
}
