#include "tail/texts.h"

#include "base/memory.h"
#include "formats/text/text.h"
#include "tail/companion.h"

/* A log that is being read. */
typedef struct {
    char *key, *path;
    job *task;
    uint64_t changes; /* of the file, when the job last heard */
    companion beside;
    uint64_t updated_in;
} slot;

static void slot_free(slot *unwanted, const tail_context *context) {
    pool_drop(context->workers, unwanted->task);
    companion_free(&unwanted->beside, context);
    free(unwanted->key);
    free(unwanted->path);
    free(unwanted);
}

/* Only MLflow's runs have more than one file. */
static slot *find_slot(texts *shown, const text_log *log) {
    char *key =
        must_format("%s\xff%s", log->run_name, syntax_of(log) == SYNTAX_MLFLOW ? log->path : "");
    slot *found = map_get(&shown->slots, span_of(key));

    if (found) {
        free(key);
        return found;
    }
    found = must_zalloc(1, sizeof *found);
    found->key = key;
    map_put(&shown->slots, span_of(key), found);
    return found;
}

static slot *follow(texts *shown, const tail_context *context, const text_log *log) {
    slot *own = find_slot(shown, log);
    bool has_moved = !own->path || strcmp(own->path, log->path) != 0;

    if (!own->task)
        own->task = pool_add(context->workers,
                             reader_new(context->data, context->options, &text_format, log->path,
                                        log->run_name, log->file->seen.last.size));
    else if (has_moved)
        pool_redirect(context->workers, own->task, log->path);
    else if (own->changes != log->file->changes)
        pool_wake(context->workers, own->task);
    else
        pool_retry(context->workers, own->task);

    if (has_moved) {
        free(own->path);
        own->path = must_strdup(log->path);
    }
    own->changes = log->file->changes;
    log->file->task = own->task;
    return own;
}

static void follow_training(texts *shown, const tail_context *context, const text_log *logs,
                            size_t count) {
    if (context->surveyed) {
        *list_add(&context->surveyed->runs) = label_new(logs->run_name);
        return;
    }

    companion_update(&follow(shown, context, logs)->beside, context, logs, count);
    for (size_t i = 1; i < count; i++) {
        if (logs[i].is_read)
            companion_free(&follow(shown, context, &logs[i])->beside, context);
    }
}

static void drop_outdated(texts *shown, const tail_context *context) {
    LIST(slot *) outdated = {0};
    size_t position = 0;

    for (slot *each; (each = map_next(&shown->slots, &position));) {
        if (each->updated_in != shown->update_number)
            *list_add(&outdated) = each;
    }
    for (size_t i = 0; i < outdated.count; i++) {
        map_remove(&shown->slots, span_of(outdated.items[i]->key));
        slot_free(outdated.items[i], context);
    }
    list_free(&outdated);
    if (!shown->slots.count)
        map_free(&shown->slots);
}

static int compare_homes(const void *left, const void *right) {
    return strcmp(((const text_log *)left)->home_run, ((const text_log *)right)->home_run);
}

void texts_update(texts *shown, const tail_context *context, text_log_list *found) {
    text_log *logs = found->items;

    shown->update_number++;
    list_sort(found, compare_homes);
    for (size_t from = 0, to = 0; from < found->count; from = to) {
        while (to < found->count && compare_homes(&logs[to], &logs[from]) == 0)
            to++;
        trainings_sort(logs + from, to - from);
    }

    /* A run that is renamed must go before it comes again, or it would be news. */
    for (size_t i = 0; i < found->count && !context->surveyed; i++) {
        if (logs[i].is_read)
            find_slot(shown, &logs[i])->updated_in = shown->update_number;
    }
    drop_outdated(shown, context);

    for (size_t from = 0, to = 0; from < found->count; from = to) {
        while (to < found->count && strcmp(logs[to].run_name, logs[from].run_name) == 0)
            to++;
        follow_training(shown, context, logs + from, to - from);
    }

    for (size_t i = 0; i < found->count; i++) {
        free(logs[i].path);
        free(logs[i].run_name);
    }
    list_free(found);
}
