/* Finds the text logs among the files that the tree knows. */
#ifndef TAIL_SEARCH_H
#define TAIL_SEARCH_H

#include "tail/trainings.h"

typedef LIST(text_log) text_log_list;

/* Whether a file of this name is worth an entry in its folder, for the search. */
bool search_wants_file(const tail_options *options, const folder *place, const char *name);

/* Parents must come before their subfolders. */
void search_folders(text_log_list *found, const tail_context *context, folder *const *places,
                    size_t count);

/* For a path that the user gave. Returns whether it is a text log, or the only path and some other
 * text, which then gets a notice.
 */
bool search_root(text_log_list *found, const tail_context *context, tracked *start,
                 const char *run_name, bool is_beside_events, bool is_alone);

#endif
