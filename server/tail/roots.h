/* The paths that the user gave, and the run names that start at them. */
#ifndef TAIL_ROOTS_H
#define TAIL_ROOTS_H

#include "base/list.h"

/* For each path, the name of the run that is there, or that it is a file of: its folder's path
 * below what all of them share, or ".". The caller frees each name and the array.
 */
char **roots_run_names(const char *const *paths, size_t count);

/* The same, but a path with an entry in `names` that is not NULL has the run "NAME/.", as in
 * TensorBoard. path_join makes "NAME/below" of that.
 */
char **roots_run_names_under(const string_list *paths, const string_list *names);

#endif
