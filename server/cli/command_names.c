#include "cli/command_names.h"

#include <unistd.h>

#include "base/log.h"
#include "base/memory.h"

static const char *const NAMES[COMMAND_COUNT] = {
    [COMMAND_SERVE] = "serve",    [COMMAND_DEMO] = "demo", [COMMAND_STATUS] = "status",
    [COMMAND_CHECK] = "check",    [COMMAND_GET] = "get",   [COMMAND_RECORD] = "record",
    [COMMAND_EXPORT] = "export",  [COMMAND_RUN] = "run",   [COMMAND_HELP] = "help",
    [COMMAND_VERSION] = "version"};

const char *command_name(command which) {
    return NAMES[which];
}

static command command_named(const char *word) {
    for (size_t i = 0; i < COUNT_OF(NAMES); i++) {
        if (i != COMMAND_RUN && strcmp(word, NAMES[i]) == 0)
            return (command)i;
    }
    return COMMAND_COUNT;
}

command command_of_arguments(char *const *arguments) {
    for (size_t i = 1; strcmp(arguments[0], NAMES[COMMAND_RUN]) == 0 && arguments[i]; i++) {
        if (strcmp(arguments[i], "--") == 0 || strcmp(arguments[i], "--help") == 0)
            return COMMAND_RUN;
    }
    return command_named(arguments[0]);
}

void command_put_names(buffer *out, unsigned set) {
    bool is_first = true;

    for (size_t i = 0; i < COUNT_OF(NAMES); i++) {
        if (!(set >> i & 1))
            continue;
        buffer_printf(out, "%s%s", is_first ? "" : set >> i == 1 ? " and " : ", ", NAMES[i]);
        is_first = false;
    }
}

/* One letter more, less or different, or two neighbours swapped. */
static bool is_one_slip_from(const char *typed, const char *name) {
    while (*typed && *typed == *name) {
        typed++;
        name++;
    }
    if (!*typed || !*name)
        return strlen(typed) + strlen(name) == 1;

    return strcmp(typed + 1, name) == 0 || strcmp(typed, name + 1) == 0 ||
           strcmp(typed + 1, name + 1) == 0 ||
           (typed[0] == name[1] && typed[1] == name[0] && strcmp(typed + 2, name + 2) == 0);
}

bool command_vet_folder(const char *word) {
    if (access(word, F_OK) == 0)
        return true;

    if (strcmp(word, NAMES[COMMAND_RUN]) == 0)
        log_message("taking run for a folder; to run a job, write `tailboard run DIR -- COMMAND`");
    if (command_named(word) != COMMAND_COUNT) {
        log_message("a command comes first, as in `tailboard %s ...`; for a folder, write ./%s",
                    word, word);
        return false;
    }
    for (size_t i = 0; i < COUNT_OF(NAMES); i++) {
        if (i != COMMAND_RUN && is_one_slip_from(word, NAMES[i]))
            log_message("taking %s for a folder; did you mean `tailboard %s`?", word, NAMES[i]);
    }
    return true;
}
