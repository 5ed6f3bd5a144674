/* The command line. */
#ifndef CLI_OPTIONS_H
#define CLI_OPTIONS_H

#include "health/health.h"
#include "tail/tail.h"

enum { EXIT_USAGE = 2 };

typedef enum { COMMAND_SERVE, COMMAND_DEMO, COMMAND_HELP, COMMAND_VERSION } command;

/* Borrows its strings from the arguments. */
typedef struct {
    command action;
    const char *host;
    int port;
    tail_options tail;
    health_options health;
} options;

/* Returns false, with the reason logged. Free the options either way. */
bool options_parse(options *parsed, int count, char **arguments);
void options_free(options *parsed);

#endif
