/* The commands. Each returns the exit status. */
#ifndef CLI_COMMANDS_H
#define CLI_COMMANDS_H

#include "cli/options.h"

enum {
    EXIT_FOUND = 1, /* `check` found an error, `get` got one, or `record` skipped a line */
    EXIT_USAGE = 2, /* also when nothing could be read, or written */
    EXIT_QUIET = 3,
};

/* Ends a message about logs that are not there, in a command that goes on. */
#define WAITING " yet; waiting"

/* These two run until SIGINT, SIGTERM or SIGHUP. */
int command_serve(const options *chosen);
int command_demo(const options *chosen);

int command_status(const options *chosen);
int command_check(const options *chosen);
int command_get(const options *chosen);
int command_record(const options *chosen);
int command_export(const options *chosen);
int command_run(const options *chosen);
int command_help(const options *chosen);
int command_version(const options *chosen);
int command_cgi(void);

#endif
