/* What one judgement of a trial of many series leaves for the next, so that a new point in one of
 * them does not have them all looked at again.
 *
 * Most series are bystanders: no rule found anything in them or chose them, and none will until
 * they get a point. The shortlist names the others. While the trial keeps its makeup, the rules are
 * shown only those and the ones that have grown, and find just what they would among all.
 *
 * So a rule that weighs series against each other must have its needs met in shortlist.c.
 */
#ifndef HEALTH_SHORTLIST_H
#define HEALTH_SHORTLIST_H

#include "health/trial.h"

/* Immutable, and shared between threads by its reference count. */
typedef struct shortlist shortlist;

/* NULL for a trial that is as quickly judged whole. */
shortlist *shortlist_make(const trial *judged, const finding_list *findings);

/* These three accept NULL. */
shortlist *shortlist_retain(shortlist *shared);
void shortlist_release(shortlist *shared);
const trial_focus *shortlist_focus(const shortlist *of);

/* The rest are for a trial that is narrowed. */

/* The rules about layers weigh all of those, or none. If they weighed all last time, this adds what
 * the rule of that kind found then, and returns true.
 */
bool shortlist_recall_layers(trial *judged, finding_kind kind, finding_list *findings);

/* After the rules: whether no bystander could have changed what they found. */
bool shortlist_has_sufficed(const trial *judged);

#endif
