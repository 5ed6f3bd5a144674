/* `tailboard demo`: trains in a temporary folder, and serves that like any other. */
#include <errno.h>
#include <ftw.h>
#include <stdio.h>

#include "base/log.h"
#include "base/memory.h"
#include "cli/commands.h"
#include "cli/service.h"
#include "cli/signals.h"
#include "demo/training.h"

static const double STEP_INTERVAL_S = 0.05;

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *place) {
    (void)status;
    (void)type;
    (void)place;
    return remove(path);
}

static int serve_training(const options *chosen, const char *logdir, training *runs) {
    options with_logdir = *chosen;
    service running;

    with_logdir.tail.paths = (string_list){&logdir, 1, 1};
    with_logdir.caching.is_off = true;
    bool is_started = service_start(&running, &with_logdir);
    if (is_started) {
        log_message("training four tiny networks in %s; two have too high a learning rate. "
                    "Ctrl-C stops the demo and removes its logs.",
                    logdir);
        bool is_training = true;
        while (!signals_wait(is_training ? STEP_INTERVAL_S : INFINITY))
            is_training = is_training && training_step(runs);
    }
    service_stop(&running);
    return is_started ? EXIT_SUCCESS : EXIT_USAGE;
}

int command_demo(const options *chosen) {
    const char *temporary = getenv("TMPDIR");
    char *logdir =
        must_format("%s/tailboard-demo-XXXXXX", temporary && *temporary ? temporary : "/tmp");
    int status = EXIT_USAGE;

    signals_block();
    bool has_folder = mkdtemp(logdir) != NULL;
    training *runs = has_folder ? training_new(logdir) : NULL;
    if (runs)
        status = serve_training(chosen, logdir, runs);
    else
        log_message("cannot write in %s: %s; set TMPDIR to another place", logdir, strerror(errno));

    training_free(runs);
    if (has_folder)
        nftw(logdir, remove_entry, 4, FTW_DEPTH | FTW_PHYS);
    free(logdir);
    return status;
}
