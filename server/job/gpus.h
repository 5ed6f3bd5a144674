/* NVIDIA's GPUs, as one nvidia-smi reports them for as long as the job runs.
 *
 * Starting it takes up to seconds, and it hangs when the driver does, so nothing waits for it.
 */
#ifndef JOB_GPUS_H
#define JOB_GPUS_H

#include "job/machine.h"

typedef struct gpus gpus;

/* Returns NULL if there is no nvidia-smi, or if the job may use no GPU. The others accept that. */
gpus *gpus_open(double every_s);

/* Adds the latest of the readings that have come since the last call. */
void gpus_sample(gpus *watched, gauge_list *gauges);

void gpus_close(gpus *watched);

#endif
