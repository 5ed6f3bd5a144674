/* The command line. */
#ifndef CLI_OPTIONS_H
#define CLI_OPTIONS_H

#include "alerts/kinds.h"
#include "http/listener.h"
#include "tail/tail.h"

typedef enum {
    COMMAND_SERVE,
    COMMAND_DEMO,
    COMMAND_STATUS,
    COMMAND_CHECK,
    COMMAND_GET,
    COMMAND_RECORD,
    COMMAND_EXPORT,
    COMMAND_RUN,
    COMMAND_HELP,
    COMMAND_VERSION,
    COMMAND_COUNT
} command;

/* Borrows its strings from the arguments. */
typedef struct {
    command action;
    tail_options tail;
    health_options health;
    uint64_t memory_bytes;
    const char *spill_folder;
    cache_options caching;

    listener_options listening;
    const char *path_prefix, *title;
    const char *token_file;
    bool needs_no_token;
    string_list allowed_hosts;
    const char *on_alert;
    const char *notify_url; /* a secret */
    double alert_timeout_s;
    kind_set alert_on, fail_on;

    bool as_json, is_strict;
    bool follows; /* --follow, or --watch */
    double max_age_s;
    const char *route;
    const char *output;
    const char *suffix; /* of the recorder's files */

    char **job; /* the command after `--`, with NULL at its end */
    kind_set stop_on;
    double every_s, grace_s;
    bool keeps_no_console;

    LIST(char *) made; /* the strings that are in no argument; owned */
} options;

/* `arguments` ends with NULL. Returns false, with the reason logged. Free the options either way.
 * The URL for --notify is wiped from the arguments, and taken out of the environment.
 */
bool options_parse(options *parsed, int count, char **arguments);
void options_free(options *parsed);

#endif
