/* The rules that look for findings. Each has a file in rules/, and a row in the table of rules.c.
 *
 * A rule is a pure function of what it is shown: it reads no clock and keeps nothing. So a verdict
 * is the same whether the logs were followed or loaded at once. docs/health.md states the rules.
 */
#ifndef HEALTH_RULES_H
#define HEALTH_RULES_H

#include "health/finding.h"
#include "query/scan.h"

typedef struct {
    const run_view *run; /* with its series, less the ignored ones */
    bool is_active;
    scan *walk; /* scratch */
} subject;

/* Adds what it finds. The table fills in the kind. */
typedef void rule(const subject *judged, finding_list *findings);

rule rule_nonfinite, rule_exploding, rule_damaged;

void rules_apply(const subject *judged, finding_list *findings);

const char *finding_kind_name(finding_kind kind);

#endif
