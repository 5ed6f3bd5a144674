/* `tailboard get`: one route's body, with no server. */
#include "base/memory.h"
#include "cli/commands.h"
#include "cli/logs.h"

static int answer(logs *opened, const request *asked) {
    selection needed;
    bool is_ready = true;

    opened->answers.is_loaded_once = true;
    if (api_needs_logs(asked, &needed)) {
        logs_narrow(opened, &needed);
        is_ready = logs_load_once(opened, true) && logs_report_absences(opened, "");
        opened->answers.fingerprint = tail_fingerprint(&opened->reading);
    }

    int status = !is_ready                                               ? EXIT_USAGE
                 : logs_print_route(opened, asked) >= STATUS_BAD_REQUEST ? EXIT_FOUND
                                                                         : EXIT_SUCCESS;
    logs_close(opened, false);
    selection_free(&needed);
    return status;
}

int command_get(const options *chosen) {
    const char *route = chosen->route + (chosen->route[0] == '/');
    size_t path_size = strcspn(route, "?");
    char *path = must_format("/%.*s", (int)path_size, route);
    request asked = {.path = path};
    logs opened;

    request_add_query(&asked, route + path_size + (route[path_size] == '?'));
    logs_open(&opened, chosen);
    int status = answer(&opened, &asked);

    request_free(&asked);
    free(path);
    return status;
}
