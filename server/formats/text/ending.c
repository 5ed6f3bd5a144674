/* The lines are read in order. A traceback or a kill sets the outcome, and a sign that training
 * went on clears it. A false crash fails `check`, so what is in doubt is no outcome.
 */
#include "formats/text/ending.h"

#include <ctype.h>
#include <signal.h>
#include <stdlib.h>
#include <strings.h>

#include "base/memory.h"
#include "base/text.h"

enum { MAX_MESSAGE_BYTES = 500, MAX_PREFIXES = 3, MAX_SIGNAL = 64, MAX_EXIT_CODE = 255 };
enum { ESCAPE = 0x1b };

/* A job has some seconds between a scheduler's signal and its end, and may log in them. */
enum { LINES_AFTER_SCHEDULER = 3 };

/* One death prints several reports. A later one replaces an earlier one that weighs no more. */
typedef enum {
    WEIGHT_ECHO,      /* a launcher's or another rank's, which replaces nothing */
    WEIGHT_EXCEPTION, /* which an interruption often causes */
    WEIGHT_INTERRUPT,
    WEIGHT_SCHEDULER,
} weight;

/* What the line above a traceback says of it. */
typedef enum {
    ORIGIN_UNKNOWN,
    ORIGIN_LOGGED,   /* a warning or an error, which may or may not be about it */
    ORIGIN_SURVIVED, /* Python goes on after it */
} origin;

typedef struct {
    outcome found;
    weight found_weight;
    int lines_since; /* that show training, since it was found */
    long bar_count, bar_total;

    origin above;       /* by the last line that was no part of a traceback */
    bool is_above_used; /* that line was about an earlier traceback */
    int open;           /* tracebacks that lack their exception: ranks write at once */
    bool in_frame;      /* the last line was a frame, or its source */
    bool has_frames, starts_at_top;
    bool is_chained;    /* the next traceback goes on from the last */
    bool last_was_kept; /* the last exception became `found` */
    bool in_root_cause; /* of torchrun's report */
} search;

static const char *const SURVIVED[] = {"Exception ignored",
                                       "Exception in thread",
                                       "Error in atexit",
                                       "--- Logging error ---",
                                       "exception was never retrieved",
                                       "Exception in callback",
                                       NULL};
static const char *const LOGGED[] = {"WARN", "Warning", "warning", "ERROR", NULL};
static const char *const CHAINS[] = {"During handling of the above exception",
                                     "The above exception was the direct cause", NULL};
static const char *const TOP_FRAMES[] = {"in <module>", "in _run_module_as_main", NULL};
static const char *const EXCEPTION_ENDS[] = {"Error", "Exception", "Interrupt", "ExceptionGroup",
                                             NULL};
static const char *const ECHOES[] = {"ChildFailedError",         "CalledProcessError",
                                     "ProcessExitedException",   "SignalException",
                                     "DistBackendError",         "DistNetworkError",
                                     "BrokenPipeError",          "Connection closed by peer",
                                     "Connection reset by peer", NULL};

/* TensorFlow puts these many lines below "Graph execution error:". */
static const char *const DETAILS[] = {"Nan in summary histogram", "Infinity in summary histogram",
                                      "OOM when allocating", NULL};

/* They print summaries and bars of their own after a death. */
static const char *const BYSTANDERS[] = {"wandb:", "srun:",     "slurmstepd",
                                         "COMET ", "[neptune]", NULL};
static const char *const COUNTERS[] = {"step",  "iter",    "iteration", "epoch",
                                       "batch", "episode", "update",    NULL};
static const char *const METRICS[] = {"loss", "acc", "accuracy", "reward", "rew_mean", "ppl", NULL};
static const char *const RECOVERIES[] = {
    "retrying",          "continuing", "training complete", "training finished", "training done",
    "finished training", NULL};

static const struct {
    const char *source, *cause; /* a line has both */
} SCHEDULER_KILLS[] = {
    {"CANCELLED AT ", " DUE TO "},     {"Detected ", "oom-kill event"},
    {"Detected ", "oom_kill event"},   {"slurmstepd", "Exceeded job memory limit"},
    {"srun: error", "Out Of Memory"},  {"Out of memory: Kill", " process "},
    {"PBS: job killed", ":"},          {"TERM_RUNLIMIT", ": job killed"},
    {"TERM_CPULIMIT", ": job killed"}, {"TERM_MEMLIMIT", ": job killed"},
    {"TERM_PREEMPT", ": job killed"},  {"TERM_ADMIN", ": job killed"},
};

static const struct {
    const char *words;
    int signal;
} SIGNALS[] = {{"Killed", SIGKILL},   {"Segmentation fault", SIGSEGV},
               {"Bus error", SIGBUS}, {"Illegal instruction", SIGILL},
               {"Aborted", SIGABRT},  {"Floating point exception", SIGFPE}};

/* A script also kills its helpers, such as a monitor, when all is well. */
static const char *const TRAINERS[] = {"python", "train", "torchrun", "accelerate",    "deepspeed",
                                       "srun",   "yolo",  "$",        "(core dumped)", NULL};

/* Lines */

static bool starts_with(const char *line, const char *start) {
    return strncmp(line, start, strlen(start)) == 0;
}

static bool has_any(const char *line, const char *const *parts) {
    while (*parts && !strstr(line, *parts))
        parts++;
    return *parts;
}

static const char *after_blanks(const char *line) {
    return line + strspn(line, " \t");
}

static const char *after_digits(const char *line) {
    return line + strspn(line, "0123456789");
}

static size_t escape_size(span text) {
    size_t size = 2;

    if (text.size < size || text.data[1] != '[')
        return 1;
    while (size < text.size && text.data[size] >= ' ' && text.data[size] < '@')
        size++;
    return size + (size < text.size && text.data[size] >= '@');
}

/* Takes a line without its colours. Returns whether it is whole. */
static bool take_line(span *rest, buffer *line) {
    bool is_whole = false;

    for (line->size = 0; rest->size && !is_whole;) {
        uint8_t byte = rest->data[0];
        is_whole = byte == '\n' || byte == '\r';
        if (byte >= ' ' || byte == '\t')
            buffer_putc(line, (char)byte);
        *rest = span_after(*rest, byte == ESCAPE ? escape_size(*rest) : 1);
    }
    while (line->size && isblank((uint8_t)line->data[line->size - 1]))
        line->size--;
    return is_whole;
}

/* The end of `[rank0]:`, of srun's `0:`, of a host's `node1:`, or of the bar in an exception group.
 * NULL if the line starts with none of them.
 */
static const char *prefix_end(const char *line) {
    const char *start = after_blanks(line), *end;

    if (*line == '[' && (end = strchr(line, ']')) && end[1] == ':')
        return end + 2;
    if (start == line + 2 && *start == '|')
        return start + 1;

    start = isdigit((uint8_t)*start) ? start : line;
    end = start + strspn(start, "abcdefghijklmnopqrstuvwxyz0123456789-.");
    bool is_numbered = end > start && isdigit((uint8_t)end[-1]);
    return is_numbered && *end == ':' && (end[1] == ' ' || !end[1]) ? end + 1 : NULL;
}

static const char *after_prefixes(const char *line) {
    const char *end;

    for (int i = 0; i < MAX_PREFIXES && (end = prefix_end(line)); i++)
        line = end + (*end == ' ');
    return line;
}

/* The outcome */

static void forget(search *state) {
    outcome_free(&state->found);
    state->last_was_kept = state->in_root_cause = false;
}

static void set_message(outcome *found, const char *message) {
    buffer clean = {0};

    text_append_shortened(&clean, span_trim(span_of(message)), MAX_MESSAGE_BYTES);
    free(found->message);
    found->message = buffer_take(&clean);
}

/* Returns whether it is now the outcome. */
static bool offer(search *state, weight how_much, outcome ending, const char *message) {
    state->lines_since = 0;
    state->bar_total = 0;
    if (state->found.kind && (how_much == WEIGHT_ECHO || how_much < state->found_weight))
        return false;

    outcome_free(&state->found);
    state->found = ending;
    state->found_weight = how_much;
    set_message(&state->found, message);
    return true;
}

static outcome ended_by_signal(long number) {
    return (outcome){.kind = number == SIGINT ? OUTCOME_INTERRUPTED : OUTCOME_KILLED,
                     .signal = number > 0 && number <= MAX_SIGNAL ? (int)number : 0};
}

/* Kills */

/* Slurm's line is often glued to a progress bar. */
static char *scheduler_message(const char *line) {
    const char *stars = strstr(line, "*** "), *name = strstr(line, "slurmstepd");
    char *message = must_strdup(stars ? stars + strlen("*** ") : name ? name : line);
    char *end = strstr(message, " ***");

    if (end)
        *end = '\0';
    return message;
}

static bool read_scheduler(search *state, const char *line) {
    bool is_kill = false;

    for (size_t i = 0; i < COUNT_OF(SCHEDULER_KILLS) && !is_kill; i++)
        is_kill = strstr(line, SCHEDULER_KILLS[i].source) && strstr(line, SCHEDULER_KILLS[i].cause);
    if (!is_kill && !strstr(line, " CANCELLED AT ") && !strstr(line, "TERM_OWNER: job killed"))
        return false;

    /* When one task fails, Slurm cancels the others in the same words as a user does. */
    if (is_kill || !state->found.kind) {
        char *message = scheduler_message(line);
        offer(state, WEIGHT_SCHEDULER,
              (outcome){.kind = is_kill ? OUTCOME_KILLED : OUTCOME_INTERRUPTED}, message);
        free(message);
    }
    return true;
}

/* Whether the words at `at` are a shell's, srun's or Python's report of a signal. */
static bool reports_signal(const char *line, const char *at, const char *words) {
    const char *rest = after_blanks(at + strlen(words));

    if (!*rest || strcmp(rest, "(core dumped)") == 0) {
        bool is_alone = at == line || (at[-1] == ']' && strstr(line, "%|"));
        bool is_quoted =
            starts_with(line, "srun: error") || starts_with(line, "Fatal Python error");
        return is_quoted || (is_alone && (*rest || strcmp(words, "Aborted") != 0));
    }

    const char *place = strstr(line, ": line ");
    return place && place < at && at[-1] == ' ' && isdigit((uint8_t)at[-2]) &&
           has_any(rest, TRAINERS);
}

static bool read_signal(search *state, const char *line) {
    for (size_t i = 0; i < COUNT_OF(SIGNALS); i++) {
        const char *at = strstr(line, SIGNALS[i].words);
        if (at && reports_signal(line, at, SIGNALS[i].words)) {
            offer(state, WEIGHT_ECHO, ended_by_signal(SIGNALS[i].signal), SIGNALS[i].words);
            return true;
        }
    }
    return false;
}

/* Tracebacks */

/* The size of the `module.Class` that is all of the line, or all before a colon; or 0. */
static size_t class_size(const char *line) {
    size_t size = 0;

    while (isalnum((uint8_t)line[size]) || (line[size] && strchr("_.<>", line[size])))
        size++;
    bool is_name = size && (isalpha((uint8_t)*line) || *line == '_') && line[size - 1] != '.';
    return is_name && (!line[size] || line[size] == ':') ? size : 0;
}

static bool names_exception(const char *line) {
    size_t size = class_size(line);

    for (const char *const *end = EXCEPTION_ENDS; *end; end++) {
        if (size >= strlen(*end) && starts_with(line + size - strlen(*end), *end))
            return strcmp(*end, "Error") != 0 || size > strlen(*end);
    }
    return false;
}

/* Such as StopIteration or socket.timeout, but not another writer's "INFO:" or "Epoch: 3". */
static bool may_name_exception(const char *line) {
    size_t size = class_size(line), capitals = 0;

    for (size_t i = 0; i < size; i++)
        capitals += isupper((uint8_t)line[i]) != 0;
    return memchr(line, '.', size) || (capitals > 1 && capitals + 1 < size);
}

static void take_exception(search *state, const char *line) {
    const char *signal = strstr(line, "got signal: ");
    outcome ending = {.kind = OUTCOME_FAILED};
    weight how_much = has_any(line, ECHOES) ? WEIGHT_ECHO : WEIGHT_EXCEPTION;

    if (starts_with(line, "KeyboardInterrupt")) {
        ending = ended_by_signal(SIGINT);
        how_much = WEIGHT_INTERRUPT;
    } else if (signal && how_much == WEIGHT_ECHO) {
        ending = ended_by_signal(strtol(signal + strlen("got signal: "), NULL, 10));
    }
    state->last_was_kept = offer(state, how_much, ending, line);
}

static void close_traceback(search *state, const char *line) {
    /* A traceback starts where its exception was caught, so an uncaught one starts at the top. */
    bool was_caught =
        state->above == ORIGIN_SURVIVED || (state->above == ORIGIN_LOGGED && !state->starts_at_top);

    state->open -= state->open > 0;
    state->is_above_used = true;
    state->last_was_kept = false;
    if (!was_caught)
        take_exception(state, line);
}

static void open_traceback(search *state, const char *line) {
    const char *header = strstr(line, "Traceback"), *level = strstr(line, "WARN");

    if (state->is_above_used && !state->is_chained && !starts_with(line, "Original "))
        state->above = ORIGIN_UNKNOWN;
    if (level && level < header)
        state->above = ORIGIN_LOGGED;
    state->open++;
    state->is_above_used = false;
    state->has_frames = state->starts_at_top = state->is_chained = false;
}

static bool read_traceback(search *state, const char *line) {
    bool was_in_frame = state->in_frame, is_indented = isblank((uint8_t)*line);

    state->in_frame = false;
    if (strstr(line, "Traceback (most recent call last)")) {
        open_traceback(state, line);
    } else if (is_indented && starts_with(after_blanks(line), "File \"")) {
        state->starts_at_top |= !state->has_frames && has_any(line, TOP_FRAMES);
        state->has_frames = state->in_frame = true;
    } else if (is_indented && was_in_frame) {
        state->in_frame = true;
    } else if (has_any(line, CHAINS)) {
        if (state->last_was_kept && state->found.kind == OUTCOME_FAILED)
            forget(state);
        state->is_chained = true;
    } else if (names_exception(line) ? state->open || was_in_frame
                                     : state->open && was_in_frame && may_name_exception(line)) {
        close_traceback(state, line);
    } else {
        return false;
    }
    return true;
}

/* torchrun's table tells what became of the first worker that failed. */
static void read_root_cause(search *state, const char *line) {
    const char *field = after_blanks(line), *colon = strchr(field, ':');
    bool lacks_cause = state->found_weight == WEIGHT_ECHO && state->found.kind == OUTCOME_FAILED;

    if (starts_with(field, "exitcode") && colon) {
        long code = strtol(colon + 1, NULL, 10);
        if (code < 0 && code >= -MAX_SIGNAL && lacks_cause) {
            forget(state);
            char *message = must_format("a worker of torchrun got signal %ld", -code);
            offer(state, WEIGHT_ECHO, ended_by_signal(-code), message);
            free(message);
        } else if (code > 0 && code <= MAX_EXIT_CODE && state->found.kind == OUTCOME_FAILED) {
            state->found.has_exit_code = true;
            state->found.exit_code = (int)code;
        }
    } else if (field != line && names_exception(field) && state->found.kind == OUTCOME_FAILED) {
        set_message(&state->found, field);
    }
}

static void read_detail(search *state, const char *line) {
    const char *message = state->found.message;

    if (message && *message && message[strlen(message) - 1] == ':' && has_any(line, DETAILS)) {
        char *longer = must_format("%s %s", message, after_blanks(line));
        set_message(&state->found, longer);
        free(longer);
    }
}

/* Signs that training went on */

static bool starts_with_number(const char *text) {
    text += *text == '-';
    return isdigit((uint8_t)*text) || strncasecmp(text, "nan", strlen("nan")) == 0;
}

/* Where the first of the words stands that a number follows, as in `loss=0.5`; or NULL. */
static const char *find_pair(const char *line, const char *const *words) {
    for (const char *at = line; *at; at++) {
        for (const char *const *word = words; *word; word++) {
            if (tolower((uint8_t)*at) != **word || strncasecmp(at, *word, strlen(*word)) != 0)
                continue;

            const char *rest = at + strlen(*word);
            rest += *rest == 's';
            size_t gap = strspn(rest, " \t:='\"|[");
            if (gap && starts_with_number(rest + gap))
                return at;
        }
    }
    return NULL;
}

static bool has_fraction(const char *line) {
    for (const char *dot = line; (dot = strchr(dot, '.')); dot++) {
        if (dot > line && isdigit((uint8_t)dot[-1]) && isdigit((uint8_t)dot[1]))
            return true;
    }
    return false;
}

static bool shows_metrics(const char *line) {
    const char *start = after_blanks(line), *counter = find_pair(line, COUNTERS);
    const char *end = after_digits(start);
    bool is_numbered = end > start && *end && strchr(" \t,/", *end);

    return find_pair(line, METRICS) || counter == start ||
           ((counter || is_numbered) && has_fraction(line));
}

static bool tells_of_recovery(const char *line) {
    const char *const *words = RECOVERIES;

    while (*words && !text_find_ignoring_case(line, *words))
        words++;
    return *words;
}

/* A bar is drawn once more as the program exits, so it has to be seen to move. */
static bool bar_moves(search *state, const char *bar) {
    char *end;
    long count = strtol(strrchr(bar, '|') + 1, &end, 10);
    long total = *end == '/' ? strtol(end + 1, NULL, 10) : 0;
    bool moves = total && total == state->bar_total && count > state->bar_count;

    state->bar_count = count;
    state->bar_total = total;
    return moves;
}

static bool shows_training(search *state, const char *line) {
    const char *bar = strstr(line, "%|");

    for (const char *const *name = BYSTANDERS; *name; name++) {
        if (starts_with(line, *name))
            return false;
    }
    return bar ? bar_moves(state, bar) : shows_metrics(line) || tells_of_recovery(line);
}

static void read_other(search *state, const char *line) {
    if ((state->found.kind || state->open) && shows_training(state, line)) {
        state->open = 0;
        if (state->found_weight != WEIGHT_SCHEDULER || ++state->lines_since > LINES_AFTER_SCHEDULER)
            forget(state);
    }
    if (state->open || state->is_chained)
        return;

    state->is_above_used = false;
    state->above = has_any(line, SURVIVED) ? ORIGIN_SURVIVED
                   : has_any(line, LOGGED) ? ORIGIN_LOGGED
                                           : ORIGIN_UNKNOWN;
}

static void read_line(search *state, const char *line) {
    if (state->in_root_cause)
        read_root_cause(state, line);
    if (starts_with(line, "Root Cause (first observed failure)"))
        state->in_root_cause = true;
    else if (starts_with(line, "====="))
        state->in_root_cause = false;

    if (read_scheduler(state, line) || read_traceback(state, line) || read_signal(state, line))
        return;

    if (strstr(line, "Detected KeyboardInterrupt"))
        take_exception(state, "KeyboardInterrupt");
    read_detail(state, line);
    read_other(state, line);
}

bool ending_find(span last_bytes, outcome *found) {
    search state = {0};
    buffer text = {0};

    while (last_bytes.size) {
        bool is_whole = take_line(&last_bytes, &text);
        const char *line = after_prefixes(buffer_text(&text));

        if (*line && is_whole)
            read_line(&state, line);
        else if (*line && !state.in_frame)
            read_other(&state, line);
    }
    buffer_free(&text);

    if (state.found.kind)
        *found = state.found;
    return state.found.kind != OUTCOME_NONE;
}
