#include "tail/companion.h"

#include "base/hash.h"
#include "base/memory.h"
#include "base/path.h"
#include "formats/text/ending.h"
#include "formats/text/excerpt.h"
#include "formats/text/settings.h"

enum { MAX_SETTINGS_BYTES = 256 << 10 };

/* A job's files are flushed in any order as it dies. One that is written later than this has
 * outlived it. */
static const double DYING_S = 60;

/* An output that ends later than this after the last step is another job's. */
static const double LAST_STEP_S = 3600;

typedef enum { PART_SETTINGS, PART_PARAMETER, PART_CONSOLE } part_kind;

typedef struct {
    part_kind kind;
    char *path;       /* owned */
    size_t name_from; /* of a parameter, in its path */
    const candidate *file;
} part;

typedef LIST(part) part_list;

/* MLflow keeps each parameter in a file, and a name with a slash in a subfolder. */
static void add_parameters(part_list *parts, const folder *top) {
    LIST(const folder *) places = {0};

    *list_add(&places) = top;
    for (size_t next = 0; next < places.count; next++) {
        const folder *place = places.items[next];
        for (size_t i = 0; i < place->entries.count; i++) {
            const tracked *item = place->entries.items[i];
            if (item->inside)
                *list_add(&places) = item->inside;
            else if (item->as_text)
                *list_add(parts) = (part){PART_PARAMETER, path_join(place->path, item->name),
                                          strlen(top->path) + 1, item->as_text};
        }
    }
    list_free(&places);
}

static void add_settings(part_list *parts, const text_log *log) {
    bool may_have_any = log->home && (log->home->has_settings || syntax_of(log) == SYNTAX_MLFLOW);

    for (size_t i = 0; may_have_any && i < log->home->entries.count; i++) {
        const tracked *item = log->home->entries.items[i];
        if (item->inside && syntax_of(log) == SYNTAX_MLFLOW && strcmp(item->name, "params") == 0)
            add_parameters(parts, item->inside);
        else if (item->as_text && !item->as_text->as_log && settings_is_file(item->name))
            *list_add(parts) =
                (part){PART_SETTINGS, path_join(log->home->path, item->name), 0, item->as_text};
    }
}

/* As job.err is of job.out, job.e42 of job.o42, and stderr.log of stdout.log. */
static void add_standard_error(part_list *parts, const text_log *log) {
    const char *name = path_last_name(log->path), *out = strstr(name, "out");
    size_t stem = stem_size(name);
    char *guesses[] = {must_format("%.*s.err", (int)stem, name),
                       out ? must_format("%.*serr%s", (int)(out - name), name, out + strlen("out"))
                           : NULL,
                       strncmp(name + stem, ".o", 2) == 0
                           ? must_format("%.*s.e%s", (int)stem, name, name + stem + 2)
                           : NULL};

    for (size_t i = 0; i < COUNT_OF(guesses); i++) {
        const tracked *item = guesses[i] && log->home ? folder_find(log->home, guesses[i]) : NULL;
        if (item && item->as_text && item->as_text != log->file)
            *list_add(parts) =
                (part){PART_CONSOLE, path_join(log->home->path, item->name), 0, item->as_text};
        free(guesses[i]);
    }
}

static bool is_named_as_output(const char *name) {
    const char *extension = name + stem_size(name);
    return strcmp(extension, ".err") == 0 || strcmp(extension, ".out") == 0;
}

/* A job that writes its metrics to a file may print none. A folder's only training takes the
 * outputs that ended with it.
 */
static void add_outputs(part_list *parts, const text_log *log) {
    for (size_t i = 0;
         log->home && strcmp(log->run_name, log->home_run) == 0 && i < log->home->entries.count;
         i++) {
        const tracked *item = log->home->entries.items[i];
        if (item->as_text && !item->as_text->as_log && is_named_as_output(item->name) &&
            candidate_time(item->as_text) < candidate_time(log->file) + LAST_STEP_S)
            *list_add(parts) =
                (part){PART_CONSOLE, path_join(log->home->path, item->name), 0, item->as_text};
    }
}

/* Of several consoles, the earlier ones are of attempts that have been resumed. */
static void add_consoles(part_list *parts, const text_log *logs, size_t count) {
    const text_log *newest = NULL;

    for (const text_log *each = logs; each < logs + count; each++) {
        if (syntax_of(each) == SYNTAX_CONSOLE && !job_is_console(each->path) &&
            (!newest || candidate_time(each->file) >= candidate_time(newest->file)))
            newest = each;
    }
    if (newest)
        *list_add(parts) = (part){PART_CONSOLE, must_strdup(newest->path), 0, newest->file};
    else
        add_outputs(parts, logs);
    add_standard_error(parts, newest ? newest : logs);
}

static void read_part(file_facts *facts, const tail_context *context, const part *each,
                      excerpt *room) {
    bool is_console = each->kind == PART_CONSOLE;
    size_t size = is_console                    ? ENDING_BYTES
                  : each->kind == PART_SETTINGS ? MAX_SETTINGS_BYTES
                                                : MAX_SETTING_VALUE_BYTES;
    bool is_whole = each->file->seen.last.size <= size;

    excerpt_of_file(room, each->path, size, is_console);
    if (is_console ? candidate_is_quiet(each->file, context)
                   : each->kind == PART_SETTINGS && is_whole)
        excerpt_end_line(room);

    if (each->kind == PART_SETTINGS)
        settings_read(room->text, &facts->hparams);
    else if (each->kind == PART_PARAMETER && is_whole &&
             facts->hparams.count < MAX_HPARAMS_PER_FILE)
        hparams_set(&facts->hparams, settings_from_text(each->path + each->name_from, room->text));
    else if (is_console && !facts->outcome.kind && ending_find(room->text, &facts->outcome))
        facts->outcome.time = candidate_time(each->file);
}

static void show(companion *own, const tail_context *context, const text_log *log,
                 const file_facts *facts) {
    source *fresh =
        facts->hparams.count || facts->outcome.kind ? source_new(context->data, log->path) : NULL;
    batch nothing = {0};

    if (fresh) {
        store_commit(context->data, fresh, &nothing, facts);
        store_attach(context->data, fresh, log->run_name, own->shown);
    } else if (own->shown) {
        store_remove(context->data, own->shown);
    }
    own->shown = fresh;
}

/* Leaves out the consoles that the log has outlived, and returns the version of the rest. */
static uint64_t keep_current(part_list *parts, const tail_context *context, const text_log *log) {
    uint64_t version = 0;

    for (size_t i = parts->count; i-- > 0;) {
        const part *each = &parts->items[i];
        if (each->kind == PART_CONSOLE &&
            candidate_time(log->file) > candidate_time(each->file) + DYING_S) {
            free(each->path);
            list_remove(parts, i);
            continue;
        }

        version = hash_bytes(version, span_of(each->path));
        version =
            hash_bytes(version, (span){(const uint8_t *)&each->file->seen.last, sizeof(stamp)});
        if (each->kind == PART_CONSOLE)
            version = hash_bytes(hash_mix(version, candidate_is_quiet(each->file, context)),
                                 (span){(const uint8_t *)&log->file->seen.last, sizeof(stamp)});
    }
    return version;
}

void companion_update(companion *own, const tail_context *context, const text_log *logs,
                      size_t count) {
    part_list parts = {0};
    file_facts facts = {0};
    excerpt room = {0};

    add_settings(&parts, logs);
    add_consoles(&parts, logs, count);
    uint64_t version = keep_current(&parts, context, logs);
    for (size_t i = 0; i < parts.count; i++) {
        if (version != own->version)
            read_part(&facts, context, &parts.items[i], &room);
        free(parts.items[i].path);
    }

    facts.outcome.time =
        facts.outcome.kind ? fmax(facts.outcome.time, candidate_time(logs->file)) : 0;
    if (version != own->version)
        show(own, context, logs, &facts);
    own->version = version;

    excerpt_free(&room);
    facts_free(&facts);
    list_free(&parts);
}

void companion_free(companion *own, const tail_context *context) {
    if (own->shown)
        store_remove(context->data, own->shown);
    *own = (companion){0};
}
