#include "tail/search.h"

#include <fnmatch.h>

#include "base/hash.h"
#include "base/memory.h"
#include "base/path.h"
#include "formats/table.h"
#include "formats/text/settings.h"

/* What such a folder holds belongs to the training in the folder above it. */
static const char *const OF_THE_PARENT[] = {"checkpoint[-_][0-9]*", "last-checkpoint", "vis_data"};

/* Other people's code comes with samples of logs. */
static const char *const NOT_SEARCHED[] = {".*", "node_modules", "site-packages", "dist-packages",
                                           "__pycache__"};

static const char MLFLOW_MARK[] = "meta.yaml";

/* Each glob starts with a plain character. Every walk asks this of every folder. */
static bool is_called(const folder *place, const char *const *globs, size_t count) {
    const char *name = path_last_name(place->path);

    for (size_t i = 0; place->parent && i < count; i++) {
        if (globs[i][0] == name[0] && fnmatch(globs[i], name, 0) == 0)
            return true;
    }
    return false;
}

static bool is_included(const tail_options *options, const folder *place, const char *name) {
    if (!options->includes.count)
        return false;

    char *below_root = path_join(place->run_name, name), *path = path_join(place->path, name);
    bool matches = globs_match(&options->includes, name) ||
                   globs_match(&options->includes, below_root) ||
                   globs_match(&options->includes, path);
    free(below_root);
    free(path);
    return matches;
}

bool search_wants_file(const tail_options *options, const folder *place, const char *name) {
    if (options->skips_text_logs && !options->includes.count)
        return false;
    return (!options->skips_text_logs && recognize_may_be_log(name)) || settings_is_file(name) ||
           strcmp(name, MLFLOW_MARK) == 0 || is_included(options, place, name);
}

static bool is_in_mlflow_run(const folder *place) {
    const char *name = path_last_name(place->path);
    const folder *run = place->parent;

    if (strcmp(name, "metrics") != 0 && strcmp(name, "params") != 0)
        return false;
    return folder_find(run, MLFLOW_MARK) || strstr(run->path, "mlruns/");
}

/* MLflow 3 repeats a run's metrics under each model that the run logs. */
static bool is_mlflow_model(const folder *place) {
    return strstr(place->path, "models/m-") && folder_find(place, MLFLOW_MARK);
}

static void find_home(folder *place) {
    const folder *parent = place->parent;
    bool is_within_run = parent && parent->is_of_mlflow;

    place->is_of_mlflow = parent && (is_within_run || is_in_mlflow_run(place));
    place->home =
        parent && (place->is_of_mlflow || is_called(place, OF_THE_PARENT, COUNT_OF(OF_THE_PARENT)))
            ? parent->home
            : place;
    place->is_barren =
        parent && (parent->is_barren || is_called(place, NOT_SEARCHED, COUNT_OF(NOT_SEARCHED)) ||
                   is_mlflow_model(place));
}

/* A file's last line may count only once the file is quiet. */
static void add_to_fingerprint(uint64_t *fingerprint, const tail_context *context,
                               const candidate *file, const char *path) {
    *fingerprint =
        hash_bytes(hash_mix(*fingerprint, candidate_is_quiet(file, context)), span_of(path));
    *fingerprint =
        hash_bytes(*fingerprint, (span){(const uint8_t *)&file->seen.last, sizeof(stamp)});
}

static candidate *check(tracked *item, const tail_context *context, const char *path) {
    item->as_text = item->as_text ? item->as_text : must_zalloc(1, sizeof *item->as_text);
    if (!item->as_text->is_checked)
        candidate_check(item->as_text, path);
    if (context->surveyed)
        add_to_fingerprint(&context->surveyed->fingerprint, context, item->as_text, path);
    return item->as_text;
}

static bool may_open_files(const tail_context *context) {
    return !context->surveyed || context->surveyed->lists_text_logs;
}

/* The user has asked for this file, and should learn why it gives no run. */
static void explain(candidate *file, const tail_context *context, const char *path,
                    const char *run_name) {
    if (file->as_log || !file->is_regular || !file->seen.last.size)
        refusal_withdraw(&file->refused, context);
    else
        refusal_show(
            &file->refused, context, path, run_name,
            file->error
                ? must_format("cannot be read: %s", strerror(file->error))
                : must_strdup("has no table, JSON or console lines with named numbers in its "
                              "first 256 KB"));
}

static void look_at(text_log_list *found, const tail_context *context, const folder *place,
                    tracked *item, bool is_searched) {
    const candidate *old = item->as_text;
    bool is_asked_for = is_included(context->options, place, item->name);
    if (old && old->is_checked && !old->as_log && old->was_searched == is_searched && !is_asked_for)
        return;

    char *path = path_join(place->path, item->name);
    candidate *file = check(item, context, path);
    bool may_be_log = is_asked_for || (is_searched && recognize_may_be_log(item->name));
    file->was_searched = is_searched;
    file->task = NULL;
    if (may_be_log && may_open_files(context))
        candidate_recognize(file, path, is_asked_for);
    if (is_asked_for && may_open_files(context))
        explain(file, context, path, place->run_name);

    if (may_be_log && file->as_log)
        *list_add(found) = (text_log){
            file, path, place->home, place->home->run_name, is_asked_for, place->home->has_events,
            NULL, false};
    else
        free(path);
}

static void search_folder(text_log_list *found, const tail_context *context, const folder *place) {
    const tail_options *options = context->options;
    bool is_searched =
        !options->skips_text_logs && !place->is_barren && !place->home->has_events_within;

    for (size_t i = 0; i < place->entries.count; i++) {
        tracked *item = place->entries.items[i];
        if (!item->is_folder && (is_searched || options->includes.count) &&
            !format_of_file(item->name)) {
            look_at(found, context, place, item, is_searched);
        } else {
            candidate_free(item->as_text, context);
            item->as_text = NULL;
        }
    }
}

static bool lies_within(const folder *place, const folder *top) {
    while (place && place != top)
        place = place->parent;
    return place != NULL;
}

static bool is_spare_console(const text_log *log) {
    return log->home && !log->is_asked_for && job_is_console(log->path);
}

/* What a job printed stands in for a log only where there is no other. */
static void drop_spare_consoles(text_log_list *found) {
    for (size_t i = found->count; i-- > 0;) {
        const text_log *log = &found->items[i], *other = found->items;
        const text_log *end = found->items + found->count;
        if (!is_spare_console(log))
            continue;

        while (other < end && (is_spare_console(other) || !lies_within(other->home, log->home)))
            other++;
        if (other < end) {
            free(log->path);
            list_remove(found, i);
        }
    }
}

void search_folders(text_log_list *found, const tail_context *context, folder *const *places,
                    size_t count) {
    for (size_t i = 0; i < count; i++) {
        places[i]->has_events_within = places[i]->has_events;
        find_home(places[i]);
    }
    for (size_t i = count; i-- > 0;) {
        if (places[i]->parent)
            places[i]->parent->has_events_within |= places[i]->has_events_within;
    }
    for (size_t i = 0; i < count && !atomic_load(context->is_abandoned); i++)
        search_folder(found, context, places[i]);
    drop_spare_consoles(found);
}

bool search_root(text_log_list *found, const tail_context *context, tracked *start,
                 const char *run_name, bool is_beside_events, bool is_alone) {
    candidate *file = check(start, context, start->name);

    file->task = NULL;
    if (may_open_files(context))
        candidate_recognize(file, start->name, true);
    if (is_alone && file->is_text)
        explain(file, context, start->name, run_name);
    else
        refusal_withdraw(&file->refused, context);

    if (file->as_log)
        *list_add(found) = (text_log){file, must_strdup(start->name), NULL, run_name,
                                      true, is_beside_events,         NULL, false};
    return file->as_log || (is_alone && file->is_text);
}
