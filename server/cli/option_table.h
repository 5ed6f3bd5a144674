/* The options that exist: which commands take each, and how its value is read. */
#ifndef CLI_OPTION_TABLE_H
#define CLI_OPTION_TABLE_H

#include "cli/options.h"

typedef enum {
    FLAG,
    TEXT,
    TEXT_OR_EMPTY,
    TEXTS,
    SECRET,
    DURATION,
    DURATION_OR_ZERO,
    SIZE,
    PORT,
    COUNT,
    ROLE,
    KINDS,
    LOGDIR,
    LOGDIR_SPEC,
} option_type;

typedef struct {
    const char *name;
    unsigned commands; /* a bit for each command that takes it */
    option_type type;
    size_t offset; /* of its field in `options` */
} option;

/* Ends with an entry that has no name. */
extern const option option_table[];

/* Returns false, with the reason logged. `value` is NULL if none was given. */
bool option_set(const option *which, options *parsed, const char *value);

/* Returns a copy that the options own, and overwrites the original, which `ps` would show. */
const char *option_take_secret(options *parsed, char *secret);

#endif
