/* tailboard as a CGI program: one request, answered from as little of the logs as will do. */
#include <stdio.h>

#include "base/clock.h"
#include "base/log.h"
#include "base/memory.h"
#include "base/text.h"
#include "cli/commands.h"
#include "cli/logs.h"
#include "http/cgi.h"

/* Splits TAILBOARD_OPTIONS at white space. `*words` holds the strings that the options borrow. */
static bool read_options(options *chosen, const char *logdir, char **words) {
    const char *given = getenv("TAILBOARD_OPTIONS");
    LIST(char *) arguments = {0};
    char *route = "/", *rest = *words = must_strdup(given ? given : "");

    *list_add(&arguments) = "tailboard";
    *list_add(&arguments) = "get";
    *list_add(&arguments) = "--logdir";
    *list_add(&arguments) = (char *)logdir;
    *list_add(&arguments) = route;
    for (char *word; (word = text_take_part(&rest, " \t\n"));) {
        if (*word)
            *list_add(&arguments) = word;
    }
    *list_add(&arguments) = NULL;

    bool is_valid = options_parse(chosen, (int)arguments.count - 1, arguments.items);
    list_free(&arguments);

    /* A word that is no option takes the route's place. */
    if (is_valid && (chosen->action != COMMAND_GET || chosen->route != route)) {
        log_message("TAILBOARD_OPTIONS takes only options for reading logs, such as --exclude");
        return false;
    }
    return is_valid;
}

/* When the clock alone can next change the answer, as when a run goes quiet. */
static double next_change(logs *opened, const options *chosen) {
    selection all = selection_all();
    double now = clock_wall_s(), next = INFINITY;
    run_view_list runs = view_runs(opened->answers.data, &all, now);

    for (size_t i = 0; i < runs.count; i++)
        next = fmin(next, health_next_change(&runs.items[i].times, &chosen->health, now));
    run_views_free(&runs);
    return next;
}

static void answer_from_logs(logs *opened, const options *chosen, const http_request *asked,
                             const selection *needed) {
    logs_narrow(opened, needed);

    /* Taken before the load, so that a write in between makes the next poll load again. */
    opened->answers.fingerprint = tail_fingerprint(&opened->reading);

    cgi_version version = {cgi_version_id(opened->answers.fingerprint), 0};
    if (cgi_client_has(asked, &version)) {
        cgi_send(
            response_from_reply((reply){.status = STATUS_NOT_MODIFIED, .content_type = TYPE_JSON}),
            &version);
    } else if (logs_load_once(opened, false)) {
        version.valid_until = next_change(opened, chosen);
        cgi_send(response_new(&opened->answers, asked), &version);
    } else {
        cgi_send_error("cannot load the logs; see the web server's error log");
    }
}

static void answer(const options *chosen, const http_request *asked) {
    selection needed;
    logs opened;

    logs_open(&opened, chosen);
    opened.answers.is_loaded_once = opened.reading.is_silent = true;
    if (api_needs_logs(&asked->target, &needed) && http_method_is_allowed(asked->method))
        answer_from_logs(&opened, chosen, asked, &needed);
    else
        cgi_send(response_new(&opened.answers, asked), NULL);
    logs_close(&opened, false);
    selection_free(&needed);
}

int command_cgi(void) {
    const char *logdir = getenv("TAILBOARD_LOGDIR");
    http_request asked = cgi_read_request();
    options chosen = {0};
    char *words = NULL;

    if (!logdir || !*logdir)
        cgi_send_error("TAILBOARD_LOGDIR is not set; the web server must set it to the log folder");
    else if (!read_options(&chosen, logdir, &words))
        cgi_send_error("TAILBOARD_OPTIONS is not valid; see the web server's error log");
    else if (!*asked.target.path)
        cgi_send_to_folder();
    else
        answer(&chosen, &asked);

    options_free(&chosen);
    request_free(&asked.target);
    free(words);
    return EXIT_SUCCESS;
}
