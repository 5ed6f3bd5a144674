/* `tailboard serve`. */
#include <errno.h>
#include <sys/stat.h>

#include "base/log.h"
#include "cli/commands.h"
#include "cli/service.h"
#include "cli/signals.h"

static const double LOAD_CHECK_INTERVAL_S = 0.1;

/* Returns how many of the paths are there. */
static size_t report_missing_paths(const string_list *paths) {
    size_t present = 0;

    for (size_t i = 0; i < paths->count; i++) {
        struct stat status;
        if (stat(paths->items[i], &status) == 0)
            present++;
        else if (errno == ENOENT)
            log_message("%s does not exist yet; waiting for it", paths->items[i]);
        else
            log_message("%s: %s; waiting for that to change", paths->items[i], strerror(errno));
    }
    return present;
}

/* Returns false if a signal came first. */
static bool wait_for_load(store *data) {
    while (store_read_status(data).loading) {
        if (signals_wait(LOAD_CHECK_INTERVAL_S))
            return false;
    }
    return true;
}

static void serve_until_signal(store *data, const string_list *paths) {
    size_t present = report_missing_paths(paths);

    if (!wait_for_load(data))
        return;
    if (present && !store_read_status(data).runs)
        log_message("no event files in %s%s yet; waiting for them", paths->items[0],
                    paths->count > 1 ? " or the other paths" : "");
    while (!signals_wait(INFINITY))
        continue;
}

int command_serve(const options *chosen) {
    service running;

    signals_block();
    bool is_started = service_start(&running, chosen);
    if (is_started)
        serve_until_signal(running.answers.data, &chosen->tail.paths);
    service_stop(&running);
    return is_started ? EXIT_SUCCESS : EXIT_USAGE;
}
