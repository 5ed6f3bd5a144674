/* Evidence from the `system/…` series that `tailboard run` logs.
 *
 * Their steps count samples, so they are matched by time. The evidence gets its finding's step.
 */
#ifndef HEALTH_MACHINE_EVIDENCE_H
#define HEALTH_MACHINE_EVIDENCE_H

#include "health/trial.h"

/* Heat and throttling as a slowdown began. These take over its advice. */
void machine_evidence_for_slowdown(const trial *judged, finding *slowdown);

/* Memory that grew until a kill, and a full disk. These give advice if the crash has none. */
void machine_evidence_for_crash(const trial *judged, finding *crash, const outcome *ending);

#endif
