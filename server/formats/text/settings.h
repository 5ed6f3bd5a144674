/* Hyperparameters from the files that a training leaves beside its log. */
#ifndef FORMATS_TEXT_SETTINGS_H
#define FORMATS_TEXT_SETTINGS_H

#include "base/bytes.h"
#include "sample/hparam.h"

enum { MAX_SETTING_DEPTH = 8, MAX_SETTING_NAME_BYTES = 256, MAX_SETTING_VALUE_BYTES = 1024 };

/* Whether a file of this name, which has no folder in it, holds a training's settings. */
bool settings_is_file(const char *file_name);

/* Adds the scalars of a YAML or JSON mapping, in UTF-8 or UTF-16, with nested keys joined by `/`.
 * Lists, aliases, Python objects, credentials and whatever passes a limit are left out.
 *
 * What stands before a syntax error is kept. A bare value that the text ends in, with no newline,
 * may have been cut off and is left out: append a newline to a file that is known to be whole.
 */
void settings_read(span text, hparam_list *into);

/* A value as Python prints it, such as `1e-05`, `True` or `None`. The caller owns the strings. */
hparam settings_from_text(const char *name, span value);

#endif
