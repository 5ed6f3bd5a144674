/* MLflow's file store: a file for each metric, with lines of a time in milliseconds, a value and a
 * step. */
#include "base/real.h"
#include "formats/text/syntax.h"

static const char FOLDER[] = "metrics/";

/* A name with a slash lies in a subfolder. */
static span metric_name(const char *path) {
    const char *name = NULL;

    for (const char *at = path; (at = strstr(at, FOLDER)); at++) {
        bool is_within_name = name && at == name;
        if ((at == path || at[-1] == '/') && !is_within_name)
            name = at + strlen(FOLDER);
    }
    return span_of(name ? name : "");
}

static bool take_number(span *line, double *value) {
    size_t size = real_scan(*line, value);

    if (!size || (size < line->size && line->data[size] != ' '))
        return false;
    *line = span_trim(span_after(*line, size));
    return true;
}

/* The oldest versions wrote no step, and the newest may name a data set after it. */
static void read_line(rows *into, span name, span line) {
    column *time = rows_column(into, span_of("timestamp"));
    double milliseconds, value, step = 0;

    if (!take_number(&line, &milliseconds) || column_time(time, milliseconds) == 0 ||
        !take_number(&line, &value) || (line.size && !take_number(&line, &step))) {
        rows_doubt(into, "it is not a time, a value and a step, and is left out");
        return;
    }
    rows_add(into, rows_column(into, span_of(MLFLOW_STEP)), step);
    rows_add(into, rows_column(into, name), value);
    into->open.time = column_time(time, milliseconds);
    rows_end(into);
}

static size_t read_text(void *state, const layout *shape, rows *into, span text) {
    span name = metric_name(into->path), rest = text, line;

    (void)state, (void)shape;
    for (; name.size && syntax_take_line(&rest, &line, NULL); rows_end_line(into)) {
        if (span_trim(line).size)
            read_line(into, name, span_trim(line));
    }
    return name.size ? text.size - rest.size : text.size;
}

const syntax mlflow_syntax = {.read = read_text};
