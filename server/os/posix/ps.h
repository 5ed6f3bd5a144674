/* The machine's processes, as `ps` lists them. POSIX has no call for that. */
#ifndef OS_POSIX_PS_H
#define OS_POSIX_PS_H

#include "os/processes.h"

typedef struct {
    pid_t pid, parent;
    double cpu_s, resident_bytes;
} ps_row;

typedef LIST(ps_row) ps_table;

/* By rising number, without zombies and without `ps` itself. It is empty if `ps` fails. */
ps_table ps_read(void);

/* Returns NULL if the table lacks it. */
const ps_row *ps_find(const ps_table *table, pid_t pid);

/* As processes_of. */
pid_list ps_find_family(const ps_table *table, const process_family *family, const pid_list *known);

#endif
