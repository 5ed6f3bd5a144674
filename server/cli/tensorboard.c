#include "cli/tensorboard.h"

#include "base/log.h"
#include "base/memory.h"
#include "base/text.h"

typedef enum { IGNORED, IGNORED_WITH_VALUE, REFUSED } treatment;

typedef struct {
    const char *name;
    treatment how;
    const char *reason;
} foreign_flag;

static const char ONE_LOADER[] = "there is one loader, and it tunes itself";
static const char EVERY_FILE[] = "every file is followed, through resumes and replacements";
static const char ONE_LOG[] = "the few messages all go to standard error";
static const char ONLY_FILES[] = "tailboard reads only log files";
static const char INSPECT[] = "try `tailboard status DIR` or `tailboard get DIR /api/series`";

static const foreign_flag FOREIGN_FLAGS[] = {
    {"--samples_per_plugin", IGNORED_WITH_VALUE, "every point is kept"},
    {"--load_fast", IGNORED_WITH_VALUE, ONE_LOADER},
    {"--extra_data_server_flags", IGNORED_WITH_VALUE, ONE_LOADER},
    {"--generic_data", IGNORED_WITH_VALUE, ONE_LOADER},
    {"--grpc_creds_type", IGNORED_WITH_VALUE, ONE_LOADER},
    {"--max_reload_threads", IGNORED_WITH_VALUE, ONE_LOADER},
    {"--reload_task", IGNORED_WITH_VALUE, ONE_LOADER},
    {"--reload_multifile", IGNORED_WITH_VALUE, EVERY_FILE},
    {"--reload_multifile_inactive_secs", IGNORED_WITH_VALUE, EVERY_FILE},
    {"--detect_file_replacement", IGNORED_WITH_VALUE, EVERY_FILE},
    {"--purge_orphaned_data", IGNORED_WITH_VALUE, EVERY_FILE},
    {"--reuse_port", IGNORED_WITH_VALUE, "a port can be used again as soon as it is free"},
    {"--verbosity", IGNORED_WITH_VALUE, ONE_LOG},
    {"--stderrthreshold", IGNORED_WITH_VALUE, ONE_LOG},
    {"--logtostderr", IGNORED, ONE_LOG},
    {"--alsologtostderr", IGNORED, ONE_LOG},
    {"--db", REFUSED, ONLY_FILES},
    {"--db_import", REFUSED, ONLY_FILES},
    {"--grpc_data_provider", REFUSED, ONLY_FILES},
    {"--inspect", REFUSED, INSPECT},
    {"--event_file", REFUSED, INSPECT},
    {"--tag", REFUSED, INSPECT},
};

static char *keep(options *parsed, char *made) {
    return *list_add(&parsed->made) = made;
}

bool tensorboard_add_logdir(options *parsed, const char *name, const char *path) {
    tail_options *reading = &parsed->tail;
    const char *home = getenv("HOME");

    if (span_starts_with(span_of(path), span_of("file://")))
        path += strlen("file://");

    /* A shell leaves the tilde of --logdir=~/logs as it is. */
    if (home && path[0] == '~' && (path[1] == '/' || !path[1]))
        path = keep(parsed, must_format("%s%s", home, path + 1));

    while (reading->names.count < reading->paths.count)
        *list_add(&reading->names) = NULL;
    *list_add(&reading->names) = name;
    *list_add(&reading->paths) = path;
    return path[0] != '\0';
}

bool tensorboard_add_logdir_spec(options *parsed, const char *spec) {
    char *rest = keep(parsed, must_strdup(spec));

    while (rest) {
        char *path = text_take_part(&rest, ",");
        bool is_named = strchr(path, ':') && path[0] != '/' && !tensorboard_is_url(path);
        const char *name = is_named ? text_take_part(&path, ":") : "";

        if (!tensorboard_add_logdir(parsed, *name ? name : NULL, path))
            return false;
    }
    return true;
}

bool tensorboard_is_url(const char *path) {
    size_t scheme_size = strspn(path, "abcdefghijklmnopqrstuvwxyz0123456789");
    return scheme_size && span_starts_with(span_of(path + scheme_size), span_of("://"));
}

static const foreign_flag *find_foreign(const char *argument) {
    span name = {(const uint8_t *)argument, strcspn(argument, "=")};

    for (size_t i = 0; i < COUNT_OF(FOREIGN_FLAGS); i++) {
        if (span_equal(name, span_of(FOREIGN_FLAGS[i].name)))
            return &FOREIGN_FLAGS[i];
    }
    return NULL;
}

bool tensorboard_is_foreign(const char *argument) {
    return find_foreign(argument) != NULL;
}

bool tensorboard_pass_over(char ***rest) {
    const char *argument = *(*rest)++, *next = **rest;
    const foreign_flag *flag = find_foreign(argument);

    if (flag->how == REFUSED) {
        log_message("TensorBoard's %s is not supported; %s", flag->name, flag->reason);
        return false;
    }

    /* A value may be negative, so only two dashes start the next option. */
    if (flag->how == IGNORED_WITH_VALUE && !strchr(argument, '=') && next &&
        !span_starts_with(span_of(next), span_of("--")))
        ++*rest;
    log_message("%s is not needed, and is ignored: %s", flag->name, flag->reason);
    return true;
}
