/* The paths that the user gave, and the run names that start at them. */
#ifndef TAIL_ROOTS_H
#define TAIL_ROOTS_H

#include "base/list.h"

/* Whether a file of this name is an event file. rsync's temporary copies are hidden. */
bool is_event_file_name(const char *name);

/* These return strings that the caller frees. */
char *path_join(const char *folder, const char *name);
char *path_parent(const char *path);

const char *path_last_name(const char *path);

/* For each path, the name of the run that is there, or that it is a file of: its folder's path
 * below what all of them share, or ".". The caller frees each name and the array.
 */
char **roots_run_names(const char *const *paths, size_t count);

/* The same, but a path with an entry in `names` that is not NULL has the run "NAME/.", as in
 * TensorBoard. path_join makes "NAME/below" of that.
 */
char **roots_run_names_under(const string_list *paths, const string_list *names);

#endif
