#include "cli/option_table.h"

#include <ctype.h>
#include <strings.h>

#include "base/log.h"
#include "base/memory.h"
#include "cli/tensorboard.h"

enum {
    SERVERS = 1 << COMMAND_SERVE | 1 << COMMAND_DEMO,
    STATUS = 1 << COMMAND_STATUS,
    CHECK = 1 << COMMAND_CHECK,
    EXPORT = 1 << COMMAND_EXPORT,
    RECORD = 1 << COMMAND_RECORD,
    RUN = 1 << COMMAND_RUN,
    READERS = RUN | SERVERS | STATUS | CHECK | EXPORT | 1 << COMMAND_GET,
    MAX_PORT = 65535,
};

#define FIELD(name) offsetof(options, name)

const option option_table[] = {
    {"--logdir", READERS, LOGDIR, FIELD(tail.paths)},
    {"--logdir_spec", READERS, LOGDIR_SPEC, FIELD(tail.paths)},
    {"--exclude", READERS, TEXTS, FIELD(tail.excludes)},
    {"--include", READERS, TEXTS, FIELD(tail.includes)},
    {"--no-text-logs", READERS, FLAG, FIELD(tail.skips_text_logs)},
    {"--poll", READERS, DURATION, FIELD(tail.poll_s)},
    {"--no-inotify", READERS, FLAG, FIELD(tail.polls_only)},
    {"--memory", READERS, SIZE, FIELD(memory_bytes)},
    {"--spill-dir", READERS, TEXT, FIELD(spill_folder)},
    {"--cache-dir", READERS, TEXT, FIELD(caching.folder)},
    {"--cache-size", READERS, SIZE, FIELD(caching.limit_bytes)},
    {"--no-cache", READERS, FLAG, FIELD(caching.is_off)},
    {"--ignore", READERS, TEXTS, FIELD(health.ignored)},
    {"--role", READERS, ROLE, FIELD(health.roles)},
    {"--total-steps", READERS, COUNT, FIELD(health.total_steps)},
    {"--quiet-after", READERS, DURATION, FIELD(health.quiet_after_s)},
    {"--host", SERVERS, TEXT, FIELD(listening.host)},
    {"--bind_all", SERVERS, FLAG, FIELD(listening.binds_all)},
    {"--port", SERVERS, PORT, FIELD(listening.port)},
    {"--socket", SERVERS, TEXT, FIELD(listening.socket_path)},
    {"--allow-host", SERVERS, TEXTS, FIELD(allowed_hosts)},
    {"--token-file", SERVERS, TEXT, FIELD(token_file)},
    {"--no-auth", SERVERS, FLAG, FIELD(needs_no_token)},
    {"--path-prefix", SERVERS, TEXT_OR_EMPTY, FIELD(path_prefix)},
    {"--path_prefix", SERVERS, TEXT_OR_EMPTY, FIELD(path_prefix)},
    {"--window_title", SERVERS, TEXT_OR_EMPTY, FIELD(title)},
    {"--reload_interval", SERVERS, DURATION_OR_ZERO, FIELD(tail.poll_s)},
    {"--on-alert", SERVERS | CHECK | RUN, TEXT, FIELD(on_alert)},
    {"--notify", SERVERS | CHECK | RUN, SECRET, FIELD(notify_url)},
    {"--alert-on", SERVERS | CHECK | RUN, KINDS, FIELD(alert_on)},
    {"--alert-timeout", SERVERS | CHECK | RUN, DURATION, FIELD(alert_timeout_s)},
    {"--json", STATUS | CHECK, FLAG, FIELD(as_json)},
    {"--watch", STATUS, FLAG, FIELD(follows)},
    {"--follow", CHECK, FLAG, FIELD(follows)},
    {"--strict", CHECK, FLAG, FIELD(is_strict)},
    {"--fail-on", CHECK, KINDS, FIELD(fail_on)},
    {"--max-age", CHECK, DURATION, FIELD(max_age_s)},
    {"--stop-on", RUN, KINDS, FIELD(stop_on)},
    {"--grace", RUN, DURATION, FIELD(grace_s)},
    {"--every", RUN, DURATION, FIELD(every_s)},
    {"--no-console", RUN, FLAG, FIELD(keeps_no_console)},
    {"--suffix", RECORD, TEXT, FIELD(suffix)},
    {"--output", EXPORT, TEXT, FIELD(output)},
    {"-o", EXPORT, TEXT, FIELD(output)},
    {0},
};

/* Reads the number at the front, and returns the unit that follows it, or NULL. */
static const char *parse_amount(const char *text, double *amount) {
    size_t length = strspn(text, "0123456789.");
    char *digits = must_format("%.*s", (int)length, text);
    bool is_number = number_parse_double(digits, amount);

    free(digits);
    return is_number ? text + length : NULL;
}

static bool parse_duration(const char *text, double *seconds) {
    static const struct {
        const char *suffix;
        double seconds;
    } units[] = {{"", 1}, {"ms", 1e-3}, {"s", 1}, {"m", 60}, {"h", 3600}, {"d", 86400}};
    static const double longest_s = 1e10; /* centuries, and still safe to add to a clock */
    const char *suffix = parse_amount(text, seconds);

    for (size_t i = 0; suffix && i < COUNT_OF(units); i++) {
        if (strcmp(suffix, units[i].suffix) == 0) {
            *seconds = fmin(*seconds * units[i].seconds, longest_s);
            return true;
        }
    }
    return false;
}

/* As in 64M, 1.5G or 64MiB. */
static bool parse_size(const char *text, uint64_t *bytes) {
    static const char units[] = "KMGT";
    static const double smallest = 1 << 20, largest = 0x1p60;
    double size = 0;
    const char *rest = parse_amount(text, &size);
    if (!rest)
        return false;

    const char *unit = *rest ? strchr(units, toupper((unsigned char)*rest)) : NULL;
    if (unit) {
        size = ldexp(size, 10 * (int)(unit - units + 1));
        rest += strcasecmp(rest + 1, "iB") == 0 ? 2 : 1;
    }
    if ((*rest && strcasecmp(rest, "B") != 0) || size < smallest)
        return false;

    *bytes = (uint64_t)fmin(size, largest);
    return true;
}

static bool parse_port(const char *text, int *port) {
    int64_t value = PORT_UNSET;
    if (strcmp(text, "default") != 0 &&
        (!number_parse_int(text, &value) || value < 0 || value > MAX_PORT))
        return false;

    *port = (int)value;
    return true;
}

const char *option_take_secret(options *parsed, char *secret) {
    char *copy = must_strdup(secret);

    memset(secret, 'x', strlen(secret));
    *list_add(&parsed->made) = copy;
    return copy;
}

static bool parse_value(const option *which, options *parsed, const char *value) {
    void *field = (char *)parsed + which->offset;

    switch (which->type) {
    case TEXT:
    case TEXT_OR_EMPTY:
        *(const char **)field = value;
        return value[0] != '\0' || which->type == TEXT_OR_EMPTY;
    case TEXTS:
        *list_add((string_list *)field) = value;
        return value[0] != '\0';
    case SECRET:
        *(const char **)field = option_take_secret(parsed, (char *)value);
        return value[0] != '\0';
    case DURATION:
        return parse_duration(value, field) && *(double *)field > 0;
    case DURATION_OR_ZERO:
        return parse_duration(value, field);
    case SIZE:
        return parse_size(value, field);
    case PORT:
        return parse_port(value, field);
    case COUNT:
        return number_parse_int(value, field) && *(int64_t *)field > 0 &&
               *(int64_t *)field < INT64_C(1) << 53;
    case ROLE:
        return role_overrides_add(field, value);
    case KINDS:
        return kinds_add(field, value);
    case LOGDIR:
        return tensorboard_add_logdir(parsed, NULL, value);
    case LOGDIR_SPEC:
        return tensorboard_add_logdir_spec(parsed, value);
    default:
        return false;
    }
}

static void put_expected(buffer *out, option_type type) {
    static const char *const expected[] = {
        [TEXT] = "a value",
        [TEXT_OR_EMPTY] = "a value",
        [TEXTS] = "a value",
        [SECRET] = "a value",
        [DURATION] = "a duration such as 90, 90s, 10m or 2h",
        [DURATION_OR_ZERO] = "a number of seconds",
        [SIZE] = "a size of 1M or more, such as 64M or 1G",
        [PORT] = "a number from 0 to 65535",
        [COUNT] = "a whole number from 1 up",
        [ROLE] = ("GLOB=ROLE, where the role is loss, score, gradient, weight, activation, "
                  "learning_rate, counter, speed, system or none"),
        [KINDS] = "one or more kinds, with commas between",
        [LOGDIR] = "a value",
        [LOGDIR_SPEC] = "a list such as NAME:DIR,NAME:DIR",
    };

    buffer_puts(out, expected[type]);
    if (type == KINDS) {
        buffer_puts(out, " (");
        kinds_put_names(out);
        buffer_putc(out, ')');
    }
}

bool option_set(const option *which, options *parsed, const char *value) {
    if (which->type == FLAG && !value)
        return *(bool *)((char *)parsed + which->offset) = true;
    if (value && parse_value(which, parsed, value))
        return true;

    if (which->type == FLAG) {
        log_message("%s takes no value", which->name);
        return false;
    }

    buffer expected = {0};
    put_expected(&expected, which->type);
    if (value)
        buffer_printf(&expected, ", not \"%s\"", value);
    log_message("%s needs %s", which->name, buffer_text(&expected));
    buffer_free(&expected);
    return false;
}
