/* From `ps`. It misses a process that lives only between two calls, and counts a shared page once
 * for each process.
 */
#include "os/usage.h"

#include <math.h>

#include "base/memory.h"
#include "os/posix/ps.h"

struct usage_meter {
    process_family family;
    ps_table before; /* at the last call */
    double cpu_s;
};

usage_meter *usage_meter_open(const char *root, process_family family) {
    usage_meter *meter = must_zalloc(1, sizeof *meter);

    (void)root;
    meter->family = family;
    return meter;
}

/* A process's time is not seen once it has ended, so what each has added is summed up as it goes.
 */
usage usage_measure(usage_meter *meter) {
    ps_table now = ps_read();
    if (!now.count)
        return (usage){.cpu_s = NAN};

    usage used = {.members = ps_find_family(&now, &meter->family, &(pid_list){0})};
    for (size_t i = 0; i < used.members.count; i++) {
        const ps_row *member = ps_find(&now, used.members.items[i]);
        const ps_row *earlier = ps_find(&meter->before, member->pid);

        meter->cpu_s += fmax(member->cpu_s - (earlier ? earlier->cpu_s : 0), 0);
        used.memory_bytes += member->resident_bytes;
    }
    used.cpu_s = meter->cpu_s;
    list_sort(&used.members, pids_compare);

    list_free(&meter->before);
    meter->before = now;
    return used;
}

void usage_meter_close(usage_meter *meter) {
    if (!meter)
        return;
    list_free(&meter->before);
    free(meter);
}
