#include "cli/options.h"

#include "api/names.h"
#include "base/log.h"
#include "base/memory.h"
#include "http/listener.h"

enum { MAX_PORT = 65535 };

static bool parse_duration(const char *text, double *seconds) {
    static const struct {
        const char *suffix;
        double seconds;
    } units[] = {{"", 1}, {"ms", 1e-3}, {"s", 1}, {"m", 60}, {"h", 3600}, {"d", 86400}};
    size_t digits = strspn(text, "0123456789.");
    char *amount = must_format("%.*s", (int)digits, text);
    bool is_number = number_parse_double(amount, seconds);

    free(amount);
    for (size_t i = 0; is_number && i < COUNT_OF(units); i++) {
        if (strcmp(text + digits, units[i].suffix) == 0) {
            *seconds *= units[i].seconds;
            return *seconds > 0 && isfinite(*seconds);
        }
    }
    return false;
}

static bool set_host(options *parsed, const char *value) {
    parsed->host = value;
    return true;
}

static bool set_port(options *parsed, const char *value) {
    int64_t port;
    if (!number_parse_int(value, &port) || port < 0 || port > MAX_PORT)
        return false;

    parsed->port = (int)port;
    return true;
}

static bool add_logdir(options *parsed, const char *value) {
    *list_add(&parsed->tail.paths) = value;
    return value[0] != '\0';
}

static bool set_poll(options *parsed, const char *value) {
    return parse_duration(value, &parsed->tail.poll_s);
}

static bool add_exclude(options *parsed, const char *value) {
    *list_add(&parsed->tail.excludes) = value;
    return true;
}

static bool add_ignore(options *parsed, const char *value) {
    *list_add(&parsed->health.ignored) = value;
    return true;
}

static bool set_quiet_after(options *parsed, const char *value) {
    return parse_duration(value, &parsed->health.quiet_after_s);
}

#define DURATION "a duration such as 90, 90s, 10m or 2h"

typedef struct {
    const char *name;
    bool (*set)(options *parsed, const char *value);
    const char *expected;
} option;

static const option known[] = {
    {"--host", set_host, "an address"},           {"--port", set_port, "a number from 0 to 65535"},
    {"--logdir", add_logdir, "a folder"},         {"--poll", set_poll, DURATION},
    {"--exclude", add_exclude, "a pattern"},      {"--ignore", add_ignore, "a pattern"},
    {"--quiet-after", set_quiet_after, DURATION},
};

static void report_unknown(const char *name) {
    string_list names = {0};
    buffer nearest = {0};

    for (size_t i = 0; i < COUNT_OF(known); i++)
        *list_add(&names) = known[i].name;
    names_suggest(&nearest, name, &names);
    log_message("unknown option %s%s; see tailboard --help", name, buffer_text(&nearest));
    list_free(&names);
    buffer_free(&nearest);
}

/* Takes `--name=value`, or `--name` and the argument after it. `*rest` moves past what was used. */
static bool parse_option(options *parsed, char ***rest) {
    const char *argument = *(*rest)++;
    char *name = must_format("%.*s", (int)strcspn(argument, "="), argument);
    const char *equals = strchr(argument, '=');
    const option *found = NULL;

    for (size_t i = 0; i < COUNT_OF(known); i++) {
        if (strcmp(known[i].name, name) == 0)
            found = &known[i];
    }
    if (!found)
        report_unknown(name);
    free(name);
    if (!found)
        return false;

    const char *value = equals ? equals + 1 : **rest ? *(*rest)++ : NULL;
    if (value && found->set(parsed, value))
        return true;

    if (value)
        log_message("%s needs %s, not \"%s\"", found->name, found->expected, value);
    else
        log_message("%s needs %s", found->name, found->expected);
    return false;
}

static bool is_one_of(const char *argument, const char *one, const char *other) {
    return strcmp(argument, one) == 0 || strcmp(argument, other) == 0;
}

static bool check_paths(const options *parsed) {
    size_t count = parsed->tail.paths.count;

    if (parsed->action == COMMAND_DEMO && count) {
        log_message("demo makes its own logs, and takes no folder");
        return false;
    }
    if (parsed->action == COMMAND_SERVE && !count) {
        log_message("which logs? Try `tailboard DIR`, `tailboard demo` or `tailboard --help`");
        return false;
    }
    return true;
}

bool options_parse(options *parsed, int count, char **arguments) {
    char **rest = arguments + (count > 0);
    bool options_ended = false;

    *parsed = (options){.host = "127.0.0.1", .port = PORT_UNSET};
    if (*rest && is_one_of(*rest, "serve", "demo"))
        parsed->action = strcmp(*rest++, "demo") == 0 ? COMMAND_DEMO : COMMAND_SERVE;

    while (*rest) {
        if (options_ended || (*rest)[0] != '-') {
            if (!add_logdir(parsed, *rest++)) {
                log_message("a folder's name is empty; is a shell variable unset?");
                return false;
            }
        } else if (strcmp(*rest, "--") == 0) {
            options_ended = true;
            rest++;
        } else if (is_one_of(*rest, "--help", "-h") || is_one_of(*rest, "--version", "-V")) {
            parsed->action = is_one_of(*rest, "--help", "-h") ? COMMAND_HELP : COMMAND_VERSION;
            return true;
        } else if (!parse_option(parsed, &rest)) {
            return false;
        }
    }
    return check_paths(parsed);
}

void options_free(options *parsed) {
    list_free(&parsed->tail.paths);
    list_free(&parsed->tail.excludes);
    list_free(&parsed->health.ignored);
}
