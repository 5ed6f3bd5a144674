/* Sets up the process, and runs the command that was asked for. */
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

#include "base/log.h"
#include "cli/commands.h"
#include "os/memory.h"
#include "os/terminal.h"

static int run(int count, char **arguments) {
    static int (*const commands[COMMAND_COUNT])(const options *) = {
        [COMMAND_SERVE] = command_serve,     [COMMAND_DEMO] = command_demo,
        [COMMAND_STATUS] = command_status,   [COMMAND_CHECK] = command_check,
        [COMMAND_GET] = command_get,         [COMMAND_HELP] = command_help,
        [COMMAND_VERSION] = command_version, [COMMAND_RECORD] = command_record,
        [COMMAND_EXPORT] = command_export,   [COMMAND_RUN] = command_run};

    /* A web server may pass a query's words as arguments, so a CGI program must not read them. */
    bool is_cgi = getenv("GATEWAY_INTERFACE") != NULL;
    options chosen = {0};
    bool is_valid = is_cgi || options_parse(&chosen, count, arguments);

    /* Past `ulimit -f`, a write must fail and be reported, not end the process. */
    if (chosen.action != COMMAND_RUN)
        signal(SIGXFSZ, SIG_IGN);

    int status = is_cgi ? command_cgi() : is_valid ? commands[chosen.action](&chosen) : EXIT_USAGE;
    options_free(&chosen);
    return status;
}

/* Otherwise a file that we open could take the place of standard error, and get its messages. */
static void fill_standard_descriptors(void) {
    int fd;

    do
        fd = open("/dev/null", O_RDWR);
    while (fd >= 0 && fd <= STDERR_FILENO);
    if (fd >= 0)
        close(fd);
}

int main(int count, char **arguments) {
    /* Names are UTF-8 whatever the locale: for `?` in a pattern, and for widths in a table. */
    terminal_use_utf8();
    fill_standard_descriptors();
    memory_limit_arenas();
    memory_return_large_blocks();

    int status = run(count, arguments);
    if (status == EXIT_SUCCESS && (fflush(stdout) != 0 || ferror(stdout))) {
        log_message("cannot write the output: %s", strerror(errno));
        return EXIT_USAGE;
    }
    return status;
}
