/* The processor's temperature and a Raspberry Pi's throttling, from /sys.
 *
 * The files are chosen once. Other sensors are left alone, since reading one can wake a disk.
 */
#ifndef OS_SENSORS_H
#define OS_SENSORS_H

#include "base/list.h"

typedef struct {
    path_list temperatures, throttle_flags;
} sensors;

sensors sensors_find(const char *root);

/* Both return false where there is no reading. Of several temperatures, the highest counts. */
bool sensors_read_temperature(const sensors *found, double *celsius);
bool sensors_read_throttling(const sensors *found, bool *is_throttled);

void sensors_free(sensors *found);

#endif
