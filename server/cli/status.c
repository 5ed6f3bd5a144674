/* `tailboard status`: a table of runs, once or kept up to date. */
#include <stdio.h>

#include "base/clock.h"
#include "cli/commands.h"
#include "cli/logs.h"
#include "cli/print.h"
#include "terminal/table.h"

static const double REDRAW_S = 1;

/* Appends a route's JSON object, without its braces and its line end. */
static void put_members(buffer *out, logs *opened, const char *path) {
    reply answer = api_answer(&opened->answers, &(request){.path = path});

    if (answer.status == STATUS_OK && reply_pull(&answer, SIZE_MAX))
        buffer_append(out, answer.body.data + 1, answer.body.size - strlen("{}\n"));
    else
        buffer_fail(out);
    reply_free(&answer);
}

/* Like any command, this ends with a message if its own memory runs out. */
static void print_json(logs *opened) {
    buffer out = {0};

    buffer_putc(&out, '{');
    put_members(&out, opened, "/api/runs");
    buffer_putc(&out, ',');
    put_members(&out, opened, "/api/series");
    buffer_puts(&out, "}\n");
    print_body(buffer_span(&out));
    buffer_free(&out);
}

static void put_table(screen *out, logs *opened) {
    selection all = selection_all();
    report_list reports = verdict_cache_report(opened->answers.verdicts, &all);

    if (reports.count) {
        ranking runs = ranking_of_runs(&reports, opened->dot_run);
        table_draw(out, opened->answers.data, &opened->answers.judging->roles, &runs);
        list_free(&runs);
    } else {
        screen_printf(out, PLAIN, "no event files%s in %s" WAITING,
                      opened->reading.skips_text_logs ? "" : " or text logs",
                      opened->reading.paths.items[0]);
        screen_end_paragraph(out, 0);
    }
    reports_free(&reports);
}

/* Draws over the last table line by line, since clearing the screen first would flicker. */
static void redraw_in_place(screen *out) {
    buffer lines = out->text;

    out->text = (buffer){0};
    buffer_puts(&out->text, "\x1b[H");
    for (const char *line = buffer_text(&lines); *line; line += strcspn(line, "\n") + 1)
        buffer_printf(&out->text, "\x1b[2K%.*s\n", (int)strcspn(line, "\n"), line);
    buffer_puts(&out->text, "\x1b[J");
    buffer_free(&lines);
}

/* Returns whether it drew in place. */
static bool show(logs *opened, const options *chosen) {
    screen out = screen_open();
    bool is_in_place = chosen->follows && out.is_terminal && !chosen->as_json;

    if (chosen->as_json)
        print_json(opened);
    else
        put_table(&out, opened);

    if (is_in_place)
        redraw_in_place(&out);
    else if (chosen->follows && !chosen->as_json)
        screen_end_line(&out);
    screen_close(&out);
    return is_in_place;
}

/* A terminal is redrawn every second, as ages change. A pipe gets more only when the logs do. */
static void watch(logs *opened, const options *chosen) {
    while (!ferror(stdout)) {
        uint64_t revision = store_read_status(opened->answers.data).revision;
        bool is_in_place = show(opened, chosen);
        do
            clock_sleep(REDRAW_S);
        while (!is_in_place && store_read_status(opened->answers.data).revision == revision);
    }
}

int command_status(const options *chosen) {
    int status = EXIT_USAGE;
    logs opened;

    logs_open(&opened, chosen);
    if (chosen->follows) {
        opened.reading.is_silent = true; /* a message would break up the table */
        if (logs_follow(&opened) && logs_wait_loaded(&opened))
            watch(&opened, chosen);
    } else if (logs_load_once(&opened, true)) {
        status = logs_report_absences(&opened, "") ? EXIT_SUCCESS : EXIT_USAGE;
        if (store_read_status(opened.answers.data).runs) {
            show(&opened, chosen);
            status = logs_report_no_events(&opened) ? EXIT_USAGE : status;
        }
    }
    logs_close(&opened, false);
    return status;
}
