#include "job/machine.h"

#include <math.h>
#include <sys/statvfs.h>

#include "base/clock.h"
#include "base/memory.h"
#include "job/gpus.h"
#include "os/memory_kills.h"
#include "os/sensors.h"
#include "os/usage.h"

/* The kernel counts processor time in hundredths of a second, so less than this tells nothing. */
#define SHORTEST_CPU_SPAN_S 0.09

/* A launcher takes a while to give up after a worker is killed. A job that lives on for longer has
 * got over the kill.
 */
#define KILL_TO_DEATH_S 60

struct machine {
    const char *folder;
    usage_meter *meter;
    sensors sensors;
    memory_kills *kills;
    gpus *gpus;

    double cpu_s, cpu_time_s; /* the job's processor time, and when that was read */
    double kill_time_s;       /* when a kill for memory was last noticed */
};

static void add_gauge(gauge_list *gauges, const char *name, double value) {
    *list_add(gauges) = (gauge){must_format("system/%s", name), value};
}

static usage measure_job(machine *watched, pid_t ended) {
    usage used = usage_measure(watched->meter);

    if (memory_kills_check(watched->kills, &used.members, ended))
        watched->kill_time_s = clock_monotonic_s();
    return used;
}

/* The sum falls when a process ends that nobody waits for. That sample has no figure to give. */
static void sample_cpu(machine *watched, double cpu_s, gauge_list *gauges) {
    double now_s = clock_monotonic_s(), span_s = now_s - watched->cpu_time_s;
    if (span_s < SHORTEST_CPU_SPAN_S)
        return;

    if (cpu_s >= watched->cpu_s)
        add_gauge(gauges, "cpu_percent", 100 * (cpu_s - watched->cpu_s) / span_s);
    watched->cpu_s = cpu_s;
    watched->cpu_time_s = now_s;
}

static void sample_job(machine *watched, gauge_list *gauges) {
    usage used = measure_job(watched, 0);

    sample_cpu(watched, used.cpu_s, gauges);
    if (used.memory_bytes > 0)
        add_gauge(gauges, "memory_bytes", used.memory_bytes);
    list_free(&used.members);
}

static void sample_sensors(const machine *watched, gauge_list *gauges) {
    bool is_throttled;
    double celsius;

    if (sensors_read_temperature(&watched->sensors, &celsius))
        add_gauge(gauges, "temperature_c", celsius);
    if (sensors_read_throttling(&watched->sensors, &is_throttled))
        add_gauge(gauges, "throttled", is_throttled);
}

/* A file system that does not know its size, as some on FUSE, gives 0 for everything. */
static void sample_disk(const machine *watched, gauge_list *gauges) {
    struct statvfs disk;

    if (statvfs(watched->folder, &disk) == 0 && disk.f_blocks > 0)
        add_gauge(gauges, "disk_free_bytes", (double)disk.f_bavail * (double)disk.f_frsize);
}

machine *machine_open_under(const char *root, process_family job, const char *folder,
                            double every_s) {
    machine *watched = must_zalloc(1, sizeof *watched);

    watched->folder = folder;
    watched->kills = memory_kills_open(root);
    watched->kill_time_s = -INFINITY;
    watched->meter = usage_meter_open(root, job);
    watched->sensors = sensors_find(root);
    watched->gpus = gpus_open(every_s);

    usage used = measure_job(watched, 0);
    watched->cpu_s = used.cpu_s;
    watched->cpu_time_s = clock_monotonic_s();
    list_free(&used.members);
    return watched;
}

machine *machine_open(process_family job, const char *folder, double every_s) {
    return machine_open_under("", job, folder, every_s);
}

gauge_list machine_sample(machine *watched) {
    gauge_list gauges = {0};

    sample_job(watched, &gauges);
    sample_sensors(watched, &gauges);
    sample_disk(watched, &gauges);
    gpus_sample(watched->gpus, &gauges);
    return gauges;
}

void gauges_free(gauge_list *gauges) {
    for (size_t i = 0; i < gauges->count; i++)
        free(gauges->items[i].tag);
    list_free(gauges);
}

bool machine_saw_memory_kill(machine *watched, pid_t job) {
    usage used = measure_job(watched, job);

    list_free(&used.members);
    return clock_monotonic_s() - watched->kill_time_s <= KILL_TO_DEATH_S;
}

void machine_close(machine *watched) {
    if (!watched)
        return;
    gpus_close(watched->gpus);
    sensors_free(&watched->sensors);
    usage_meter_close(watched->meter);
    memory_kills_close(watched->kills);
    free(watched);
}
