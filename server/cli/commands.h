/* The commands. Each returns the exit status. */
#ifndef CLI_COMMANDS_H
#define CLI_COMMANDS_H

#include "cli/options.h"

/* Runs until SIGINT, SIGTERM or SIGHUP. */
int command_serve(const options *chosen);

int command_demo(const options *chosen);
int command_help(void);

#endif
