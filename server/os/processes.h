/* The tree of processes. */
#ifndef OS_PROCESSES_H
#define OS_PROCESSES_H

#include <sys/types.h>

#include "base/list.h"

typedef LIST(pid_t) pid_list;

/* A process's descendants, but for two of its children and theirs. */
typedef struct {
    pid_t root;
    pid_t skipped[2];
} process_family;

/* Parents come before their children. `known` were members a moment ago, and stay so if their
 * parents have died since.
 */
pid_list processes_of(const process_family *family, const pid_list *known);

/* For list_sort and list_search. */
int pids_compare(const void *left, const void *right);

/* The rest do nothing where the system cannot. */

/* From now on, descendants whose parents die become this process's children. */
void processes_adopt_orphans(void);

/* Has this process killed when the thread that started it ends. */
void processes_end_with_parent(void);

/* Gives this process the name that `ps` and `pkill` go by. */
void processes_rename(const char *name);

#endif
