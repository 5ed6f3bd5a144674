#include "os/sensors.h"

#include <math.h>

#include "base/memory.h"
#include "base/path.h"
#include "base/text.h"
#include "os/linux/kernel_files.h"

/* The firmware's flags for low voltage, a capped clock, throttling and the soft limit of heat.
 * Higher bits say that these have happened at some time since booting.
 */
#define THROTTLED_NOW 0xf

/* An absent or broken sensor reads as a value outside this range. */
#define COLDEST_MILLIDEGREES (-40000)
#define HOTTEST_MILLIDEGREES 125000

#define ZONE_TYPES "/sys/class/thermal/thermal_zone*/type"
#define HWMON_NAMES "/sys/class/hwmon/hwmon*/name"

typedef struct {
    const char *name_files; /* a pattern for the files that name devices */
    const char *names[6];   /* parts of the names that are wanted, up to a NULL */
    const char *reading;    /* the file to read, beside the name's */
} sensor_kind;

/* The first kind that the machine has is used. */
static const sensor_kind THERMOMETERS[] = {
    {ZONE_TYPES, {"cpu", "soc", "x86_pkg_temp", "bcm2835"}, "temp"},
    {HWMON_NAMES, {"coretemp", "k10temp", "zenpower", "cpu"}, "temp1_input"},
    {ZONE_TYPES, {"acpitz"}, "temp"},
};

static const sensor_kind LOW_VOLTAGE_ALARM = {HWMON_NAMES, {"rpi_volt"}, "in0_lcrit_alarm"};

static bool is_wanted(const sensor_kind *kind, const char *name_file) {
    char name[64];

    kernel_file_read(name_file, name, sizeof name);
    for (const char *const *part = kind->names; *part; part++)
        if (text_find_ignoring_case(name, *part))
            return true;
    return false;
}

static path_list find_kind(const char *root, const sensor_kind *kind) {
    path_list name_files = kernel_files_matching(root, kind->name_files);
    path_list readings = {0};

    for (size_t i = 0; i < name_files.count; i++) {
        if (!is_wanted(kind, name_files.items[i]))
            continue;
        char *folder = path_parent(name_files.items[i]);
        *list_add(&readings) = path_join(folder, kind->reading);
        free(folder);
    }
    paths_free(&name_files);
    return readings;
}

sensors sensors_find(const char *root) {
    sensors found = {0};

    for (size_t i = 0; i < COUNT_OF(THERMOMETERS) && !found.temperatures.count; i++)
        found.temperatures = find_kind(root, &THERMOMETERS[i]);

    found.throttle_flags =
        kernel_files_matching(root, "/sys/devices/platform/soc*/*firmware/get_throttled");
    if (!found.throttle_flags.count)
        found.throttle_flags = find_kind(root, &LOW_VOLTAGE_ALARM);
    return found;
}

bool sensors_read_temperature(const sensors *found, double *celsius) {
    *celsius = NAN;

    for (size_t i = 0; i < found->temperatures.count; i++) {
        long long millidegrees;
        if (kernel_file_number(found->temperatures.items[i], 10, &millidegrees) &&
            millidegrees > COLDEST_MILLIDEGREES && millidegrees < HOTTEST_MILLIDEGREES)
            *celsius = fmax(*celsius, (double)millidegrees / 1000);
    }
    return !isnan(*celsius);
}

bool sensors_read_throttling(const sensors *found, bool *is_throttled) {
    long long flags;

    if (!found->throttle_flags.count ||
        !kernel_file_number(found->throttle_flags.items[0], 16, &flags))
        return false;
    *is_throttled = flags & THROTTLED_NOW;
    return true;
}

void sensors_free(sensors *found) {
    paths_free(&found->temperatures);
    paths_free(&found->throttle_flags);
}
