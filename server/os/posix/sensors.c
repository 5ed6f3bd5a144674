/* POSIX has no sensors, so their figures are left out. */
#include "os/sensors.h"

sensors sensors_find(const char *root) {
    (void)root;
    return (sensors){0};
}

bool sensors_read_temperature(const sensors *found, double *celsius) {
    (void)found;
    (void)celsius;
    return false;
}

bool sensors_read_throttling(const sensors *found, bool *is_throttled) {
    (void)found;
    (void)is_throttled;
    return false;
}

void sensors_free(sensors *found) {
    (void)found;
}
