#include "os/processes.h"

#include "os/posix/ps.h"

pid_list processes_of(const process_family *family, const pid_list *known) {
    ps_table table = ps_read();
    pid_list found = ps_find_family(&table, family, known);

    list_free(&table);
    return found;
}

void processes_adopt_orphans(void) {
}
void processes_end_with_parent(void) {
}

void processes_rename(const char *name) {
    (void)name;
}
