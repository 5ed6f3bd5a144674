/* The tree of processes, as /proc shows it. */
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

/* Parents come before their children. */
pid_list processes_of(const process_family *family);

/* From now on, descendants whose parents die become this process's children. */
void processes_adopt_orphans(void);

/* Gives this process the name that `ps` and `pkill` go by. */
void processes_rename(const char *name);

#endif
