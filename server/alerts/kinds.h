/* Sets of findings' and notes' kinds, as --alert-on and --fail-on name them. */
#ifndef ALERTS_KINDS_H
#define ALERTS_KINDS_H

#include "base/buffer.h"
#include "health/health.h"

typedef unsigned kind_set; /* FINDING_BITs, and these: */
enum {
    KINDS_DIVERGED = FINDING_BIT(FINDING_KIND_COUNT), /* any error */
    KINDS_FINISHED = KINDS_DIVERGED << 1,             /* the outcome, which no verdict has */
    KINDS_FAILURE = KINDS_DIVERGED | FINDING_BIT(FINDING_CRASHED), /* these always count */
};

/* Adds the kinds of a list such as "spike,overfit". Returns false if it has any other word. */
bool kinds_add(kind_set *kinds, const char *list);

/* Appends every word that such a list may have, with commas. */
void kinds_put_names(buffer *out);

/* The kinds that a run has. */
kind_set kinds_of_verdict(const verdict *judged);

#endif
