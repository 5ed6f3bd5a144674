#include "cli/options.h"

#include "alerts/notifier.h"
#include "base/log.h"
#include "base/memory.h"
#include "base/spelling.h"
#include "cli/command_names.h"
#include "cli/option_table.h"
#include "cli/tensorboard.h"

#define NOTIFY_VARIABLE "TAILBOARD_NOTIFY"

enum { DEFAULT_ALERT_TIMEOUT_S = 10, DEFAULT_MEMORY_BYTES = 128 << 20 };

static bool is_taken(const option *which, const options *parsed) {
    return which->commands & 1U << parsed->action;
}

static void report_unknown(const options *parsed, const char *name) {
    string_list names = {0};
    buffer nearest = {0};

    for (const option *each = option_table; each->name; each++) {
        if (is_taken(each, parsed))
            *list_add(&names) = each->name;
    }
    spelling_suggest(&nearest, name, &names);
    log_message("unknown option %s%s; see tailboard --help", name, buffer_text(&nearest));
    list_free(&names);
    buffer_free(&nearest);
}

static void report_misplaced(const options *parsed, const option *which) {
    buffer takers = {0};

    command_put_names(&takers, which->commands);
    log_message("%s is for %s, not for %s; see tailboard --help", which->name, buffer_text(&takers),
                command_name(parsed->action));
    buffer_free(&takers);
}

static const option *find_option(const options *parsed, const char *argument) {
    char *name = must_format("%.*s", (int)strcspn(argument, "="), argument);
    const option *found = option_table;

    while (found->name && strcmp(found->name, name) != 0)
        found++;
    if (!found->name)
        report_unknown(parsed, name);
    else if (!is_taken(found, parsed))
        report_misplaced(parsed, found);
    free(name);
    return is_taken(found, parsed) ? found : NULL;
}

/* Takes `--name=value`, or `--name` and the argument after it. `*rest` moves past what was used. */
static bool parse_option(options *parsed, char ***rest) {
    if (tensorboard_is_foreign(**rest))
        return tensorboard_pass_over(rest);

    const char *argument = *(*rest)++, *equals = strchr(argument, '=');
    const option *found = find_option(parsed, argument);
    if (!found)
        return false;

    /* Or `--ignore $UNSET --strict` would take --strict for a pattern, and pass on a warning. */
    bool has_next = **rest && !span_starts_with(span_of(**rest), span_of("--"));
    bool takes_next = !equals && found->type != FLAG && has_next;
    return option_set(found, parsed, equals ? equals + 1 : takes_next ? *(*rest)++ : NULL);
}

/* Whether the argument asks for something in place of the command. If so, that is the action. */
static bool parse_question(options *parsed, const char *argument) {
    static const struct {
        const char *name;
        command action;
    } questions[] = {{"--help", COMMAND_HELP},     {"-h", COMMAND_HELP},
                     {"--helpfull", COMMAND_HELP}, {"--version", COMMAND_VERSION},
                     {"-V", COMMAND_VERSION},      {"--version_tb", COMMAND_VERSION}};

    for (size_t i = 0; i < COUNT_OF(questions); i++) {
        if (strcmp(argument, questions[i].name) == 0) {
            parsed->action = questions[i].action;
            return true;
        }
    }
    return false;
}

static const char *find_access_fault(const options *parsed) {
    const listener_options *where = &parsed->listening;

    if (where->socket_path && (where->host || where->binds_all || where->port != PORT_UNSET))
        return "--socket takes the place of --host, --bind_all and --port; give one or the other";
    if (where->host && strchr(where->host, ':') &&
        strchr(where->host, ':') == strrchr(where->host, ':')) /* IPv6 has two or more */
        return "--host takes a name or an address alone; give the port to --port";
    if (where->host && where->binds_all)
        return "--bind_all listens on every address, so it takes no --host";
    if (parsed->token_file && parsed->needs_no_token)
        return "--token-file asks for a token and --no-auth for none; give one or the other";
    return NULL;
}

static const char *find_path_fault(const options *parsed) {
    const string_list *paths = &parsed->tail.paths;

    for (size_t i = 0; i < paths->count; i++) {
        if (!paths->items[i][0])
            return "a folder's name is empty; is a shell variable unset?";
        if (tensorboard_is_url(paths->items[i]))
            return "logs are read from files, not from URLs such as s3:// or gs://; mount the "
                   "bucket, or sync it to a folder";
    }
    return NULL;
}

static const char *find_operand_fault(const options *parsed) {
    size_t paths = parsed->tail.paths.count;

    if (parsed->action == COMMAND_DEMO)
        return paths ? "demo makes its own logs, and takes no folder" : NULL;
    if (parsed->action == COMMAND_RECORD && paths != 1)
        return "record needs one folder to write in, as in `train | tailboard record logs/run-1`";
    if (parsed->suffix && strchr(parsed->suffix, '/'))
        return "--suffix ends a file's name, so it takes no slash";
    if (parsed->action == COMMAND_RUN && (paths != 1 || !parsed->job || !*parsed->job))
        return "run needs the one folder that the job logs in, and the job's command, as in "
               "`tailboard run logs -- python train.py`";
    if (parsed->action == COMMAND_GET && (!paths || !parsed->route))
        return "get needs logs and then a route, as in `tailboard get logs /api/health`";
    if (parsed->action == COMMAND_EXPORT && (!paths || !parsed->output))
        return "export needs logs and a file, as in `tailboard export logs -o report.html`";
    if (parsed->action == COMMAND_CHECK && !paths)
        return "check needs logs, as in `tailboard check logs`";
    if (parsed->action == COMMAND_STATUS && !paths)
        return "status needs logs, as in `tailboard status logs`";
    if (!paths)
        return "which logs? Try `tailboard DIR`, `tailboard demo` or `tailboard --help`";
    return NULL;
}

static const char *find_check_fault(const options *parsed) {
    if (parsed->action != COMMAND_CHECK)
        return NULL;
    if (parsed->follows && (parsed->is_strict || parsed->max_age_s > 0))
        return "--follow exits with 1 only for a divergence or for --fail-on, so it takes no "
               "--strict or --max-age; --quiet-after says when it gives up";
    if (!parsed->follows && parsed->on_alert)
        return "check has alerts only with --follow, so --on-alert needs that";
    if (!parsed->follows && parsed->notify_url)
        return "check has alerts only with --follow, so --notify needs that";
    if (!parsed->follows && parsed->alert_on)
        return "check has alerts only with --follow, so --alert-on needs that; --fail-on does not";
    return NULL;
}

static const char *find_notify_fault(const options *parsed) {
    return parsed->notify_url ? notifier_find_fault(parsed->notify_url) : NULL;
}

static bool raises_alerts(const options *parsed) {
    const option *notify = option_table;

    while (notify->offset != offsetof(options, notify_url))
        notify++;
    return is_taken(notify, parsed) && (parsed->action != COMMAND_CHECK || parsed->follows);
}

/* The option wins, but no child inherits the variable either way. */
static void take_notify_variable(options *parsed) {
    char *value = getenv(NOTIFY_VARIABLE);
    if (!value || !raises_alerts(parsed))
        return;

    const char *url = option_take_secret(parsed, value);
    if (!parsed->notify_url && url[0])
        parsed->notify_url = url;
    unsetenv(NOTIFY_VARIABLE);
}

/* Returns false, with the first fault logged. */
static bool is_coherent(const options *parsed) {
    const char *faults[] = {find_path_fault(parsed), find_operand_fault(parsed),
                            find_check_fault(parsed), find_access_fault(parsed),
                            find_notify_fault(parsed)};

    for (size_t i = 0; i < COUNT_OF(faults); i++) {
        if (faults[i]) {
            log_message("%s", faults[i]);
            return false;
        }
    }
    return true;
}

/* For `get`, the last word is the route. */
static void add_word(options *parsed, const char *word) {
    const char *path = parsed->action == COMMAND_GET ? parsed->route : word;

    if (path)
        *list_add(&parsed->tail.paths) = path;
    if (parsed->action == COMMAND_GET)
        parsed->route = word;
}

bool options_parse(options *parsed, int count, char **arguments) {
    char **rest = arguments + (count > 0);
    command named = *rest ? command_of_arguments(rest) : COMMAND_COUNT;
    bool has_command = named != COMMAND_COUNT, options_ended = false;

    *parsed = (options){.action = has_command ? named : COMMAND_SERVE,
                        .memory_bytes = DEFAULT_MEMORY_BYTES,
                        .listening.port = PORT_UNSET,
                        .alert_timeout_s = DEFAULT_ALERT_TIMEOUT_S};
    if (named == COMMAND_HELP || named == COMMAND_VERSION)
        return true;

    rest += has_command;
    while (*rest) {
        if (options_ended || (*rest)[0] != '-') {
            if (!has_command && !options_ended && !command_vet_folder(*rest))
                return false;
            add_word(parsed, *rest++);
        } else if (strcmp(*rest, "--") == 0 && parsed->action == COMMAND_RUN) {
            parsed->job = rest + 1;
            break;
        } else if (strcmp(*rest, "--") == 0) {
            options_ended = true;
            rest++;
        } else if (parse_question(parsed, *rest)) {
            return true;
        } else if (!parse_option(parsed, &rest)) {
            return false;
        }
    }
    take_notify_variable(parsed);
    return is_coherent(parsed);
}

void options_free(options *parsed) {
    for (size_t i = 0; i < parsed->made.count; i++)
        free(parsed->made.items[i]);
    list_free(&parsed->made);
    list_free(&parsed->allowed_hosts);
    list_free(&parsed->tail.paths);
    list_free(&parsed->tail.names);
    list_free(&parsed->tail.excludes);
    list_free(&parsed->tail.includes);
    list_free(&parsed->health.ignored);
    role_overrides_free(&parsed->health.roles);
}
