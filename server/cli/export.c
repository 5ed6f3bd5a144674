/* `tailboard export`: the dashboard as one HTML file, or every scalar as CSV. */
#include <strings.h>

#include "base/log.h"
#include "cli/commands.h"
#include "cli/logs.h"
#include "cli/signals.h"
#include "export/snapshot.h"

static bool has_extension(const char *name, const char *extension) {
    const char *dot = strrchr(name, '.');
    return dot && strcasecmp(dot, extension) == 0;
}

static bool is_interrupted(void) {
    return signals_wait(0);
}

static bool finish_csv(output *out, const api *from) {
    reply answer = replies_ask(from, "api/scalars?format=csv", NULL);

    if (answer.status != STATUS_OK)
        output_fail(out, "out of memory");
    do {
        reply_pull(&answer, REPLY_PIECE_BYTES);
        output_write_buffer(out, &answer.body);
        answer.body.size = 0;
    } while (answer.rest && output_is_sound(out));
    reply_free(&answer);
    return output_close(out, true);
}

static bool finish_html(output *out, const api *from) {
    plan chosen;

    plan_make(&chosen, from, out);
    snapshot_write(out, from, &chosen);

    bool is_written = output_close(out, true);
    if (is_written)
        plan_report(&chosen);
    plan_free(&chosen);
    return is_written;
}

int command_export(const options *chosen) {
    bool is_csv = has_extension(chosen->output, ".csv"), is_written;
    output out;
    logs opened;

    if (!is_csv && !has_extension(chosen->output, ".html")) {
        log_message("cannot tell what to write to %s: its name must end in .html or .csv",
                    chosen->output);
        return EXIT_USAGE;
    }

    /* A signal must not end the process while there is a temporary file to remove. */
    signals_block();
    if (!output_open(&out, chosen->output, is_interrupted))
        return EXIT_USAGE;

    /* A report on nothing but damage must not replace a real one. */
    logs_open(&opened, chosen);
    if (logs_load_once(&opened, true) && logs_report_absences(&opened, "") &&
        !logs_report_no_events(&opened))
        is_written = (is_csv ? finish_csv : finish_html)(&out, &opened.answers);
    else
        is_written = output_close(&out, false);
    logs_close(&opened, false);
    return is_written ? EXIT_SUCCESS : EXIT_USAGE;
}
