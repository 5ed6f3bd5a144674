/* Runs the user's shell command once for each alert, on a thread of its own. An alert reaches the
 * command only on its standard input, so no name can become part of the command.
 *
 * The most urgent alert that waits goes first, but those of one trial stay in order.
 */
#ifndef ALERTS_HOOK_H
#define ALERTS_HOOK_H

#include "alerts/alert.h"

typedef struct hook hook;

/* Borrows the command. Returns NULL, with the reason logged. */
hook *hook_start(const char *command, double timeout_s);

/* The same queue and thread, with a function in place of a command. `option` names it in messages.
 */
typedef void hook_action(hook *runner, void *context, const char *line);
hook *hook_start_action(const char *option, hook_action *act, void *context);

/* For an action that has to wait. Returns false, at once, if the hook is cancelled. */
bool hook_pause(hook *runner, double duration_s);

/* Copies the line, which for a command is the alert as JSON. Never waits for the command. */
void hook_submit(hook *runner, const alert *raised, const char *line);

/* With `finish`, first runs what is queued. Otherwise ends a running command. Accepts NULL. */
void hook_stop(hook *runner, bool finish);

#endif
