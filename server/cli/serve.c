/* `tailboard serve`. */
#include "cli/commands.h"
#include "cli/service.h"
#include "cli/signals.h"

int command_serve(const options *chosen) {
    service running;

    signals_block();
    bool is_started = service_start(&running, chosen);
    if (is_started && logs_wait_loaded(&running.followed)) {
        logs_report_absences(&running.followed, WAITING);
        while (!signals_wait(INFINITY))
            continue;
    }
    service_stop(&running);
    return is_started ? EXIT_SUCCESS : EXIT_USAGE;
}
