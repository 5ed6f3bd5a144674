/* What TensorBoard's command line has beyond plain options: its ways to name folders, and the flags
 * that mean nothing here.
 */
#ifndef CLI_TENSORBOARD_H
#define CLI_TENSORBOARD_H

#include "cli/options.h"

/* These return false if a path is empty. `name` may be NULL, and is borrowed. */
bool tensorboard_add_logdir(options *parsed, const char *name, const char *path);
bool tensorboard_add_logdir_spec(options *parsed, const char *spec);

/* As in gs://bucket/logs. */
bool tensorboard_is_url(const char *path);

/* Whether the argument is a flag that only TensorBoard has. */
bool tensorboard_is_foreign(const char *argument);

/* Moves `*rest` past such a flag and its value, and logs a note. Returns false if the flag asks for
 * something that tailboard does not do.
 */
bool tensorboard_pass_over(char ***rest);

#endif
