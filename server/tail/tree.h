/* Keeps the set of followed files equal to the set of log files under the roots.
 *
 * Whatever changes, the whole tree is walked again by the same rules, from memory wherever that
 * still holds. So a running server names its runs just as a fresh one would. One thread at a
 * time uses a tree.
 */
#ifndef TAIL_TREE_H
#define TAIL_TREE_H

#include "tail/context.h"

/* Folders below a root. It is the kernel's 4,096 bytes of path, at 16 bytes a name. */
enum { TREE_MAX_DEPTH = 256 };

typedef struct tree tree;

tree *tree_new(tail_context context);

/* Cuts short the walk at hand and all later ones. This alone may be called from another thread. */
void tree_abandon(tree *logs);

/* Drops every job. */
void tree_free(tree *logs);

/* Looks at every folder and file, trusting no watch. */
void tree_poll(tree *logs);

/* Reads the watcher's waiting events. Writes take effect at once, and all else at the next walk. */
void tree_take_changes(tree *logs);

bool tree_needs_walk(const tree *logs);

/* A text log was written, and its job has been woken. But what the file is may have changed too. */
bool tree_has_text_changes(const tree *logs);

/* Looks at what the events since the last walk have named. */
void tree_walk(tree *logs);

#endif
