/* Decides when a trial's changing verdicts are worth telling someone. It reads no clock and does no
 * I/O: alerter.h drives it. docs/headless.md has the rules.
 */
#ifndef ALERTS_DECIDE_H
#define ALERTS_DECIDE_H

#include "alerts/watched.h"

void alerts_update(const watched_trial *runs, const alert_rules *rules, instant now);

#endif
