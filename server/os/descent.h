/* Who is whose parent. Each system lists that in its own way, and they share the search. */
#ifndef OS_DESCENT_H
#define OS_DESCENT_H

#include "os/processes.h"

typedef struct {
    pid_t parent, child;
} descent;

typedef LIST(descent) descent_list;

/* Parents come before their children. It sorts `all`. */
pid_list descent_find_family(descent_list *all, const process_family *family);

#endif
