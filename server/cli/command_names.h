/* The words that name commands, and what to say of one that is mistyped or out of place. */
#ifndef CLI_COMMAND_NAMES_H
#define CLI_COMMAND_NAMES_H

#include "cli/options.h"

const char *command_name(command which);

/* The command that the first word names, or COMMAND_COUNT. `run` is a folder's name, unless `--`
 * follows. */
command command_of_arguments(char *const *arguments);

/* Appends the names of a set of `1 << command` bits, as in "serve, demo and check". */
void command_put_names(buffer *out, unsigned set);

/* With no command given, a word is a folder to serve, and one that is not there is waited for. So a
 * slip would wait for ever. If no such path exists, this refuses a command's name, and notes a word
 * that is nearly one. Returns false, with the reason logged, if it refuses.
 */
bool command_vet_folder(const char *word);

#endif
