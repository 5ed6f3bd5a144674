#include <locale.h>
#include <stdio.h>

#include "base/version.h"
#include "cli/commands.h"

static int run(const options *chosen) {
    switch (chosen->action) {
    case COMMAND_DEMO:
        return command_demo(chosen);
    case COMMAND_HELP:
        return command_help();
    case COMMAND_VERSION:
        puts("tailboard " TAILBOARD_VERSION);
        return EXIT_SUCCESS;
    default:
        return command_serve(chosen);
    }
}

int main(int count, char **arguments) {
    /* Names are UTF-8 whatever the locale, so `?` in a pattern must match a whole character. */
    setlocale(LC_CTYPE, "C.UTF-8");

    options chosen;
    int status = options_parse(&chosen, count, arguments) ? run(&chosen) : EXIT_USAGE;

    options_free(&chosen);
    return status;
}
