/* The rules that look for findings and notes. Each has a file in rules/, and a row in rules.c.
 *
 * A rule is a pure function of the trial: it reads no clock and keeps nothing. So a verdict is the
 * same whether the logs were followed or loaded at once. docs/health.md states the rules.
 * In a trial of many series, a rule may be shown only some: see shortlist.h.
 */
#ifndef HEALTH_RULES_H
#define HEALTH_RULES_H

#include "health/trial.h"

/* Adds what it finds, after what the rules before it found. The table fills in the kind. */
typedef void rule(trial *judged, finding_list *findings);

rule rule_nonfinite, rule_blowup, rule_exploding, rule_damaged, rule_crashed;
rule rule_dead, rule_vanishing, rule_frozen;
rule rule_zero_loss, rule_not_learning, rule_collapse, rule_overfit, rule_spike, rule_slowdown;

/* All that is wrong with the trial, less the mere symptoms, with evidence and advice. */
finding_list rules_apply(trial *judged);

const char *finding_kind_name(finding_kind kind);
bool finding_kind_is_note(finding_kind kind);

/* The rules that go by trial_layers. */
enum {
    LAYER_RULES = FINDING_BIT(NOTE_DEAD) | FINDING_BIT(NOTE_VANISHING) | FINDING_BIT(NOTE_FROZEN)
};

#endif
