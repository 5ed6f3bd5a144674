/* Keeps the set of followed files equal to the set of event files under the roots.
 *
 * Whatever changes, the whole tree is walked again by the same rules, from remembered listings
 * wherever those still hold. So a running server names its runs just as a fresh one would.
 * One thread uses a tree.
 */
#ifndef TAIL_TREE_H
#define TAIL_TREE_H

#include "tail/folder.h"

typedef struct tree tree;

tree *tree_new(follow_tools tools);

/* Drops every job. */
void tree_free(tree *logs);

/* Looks at every folder and file, trusting no watch. */
void tree_poll(tree *logs);

/* Acts on the watcher's waiting events. */
void tree_handle_events(tree *logs);

#endif
