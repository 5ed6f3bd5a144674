/* The stretches of one file that could not be read. A zeroed list is empty. */
#ifndef TAIL_LOSSES_H
#define TAIL_LOSSES_H

#include "store/facts.h"

typedef struct {
    uint64_t start, end;
    double time;       /* of the last event before it, or 0 */
    const char *cause; /* static */
} loss;

typedef struct {
    LIST(loss) listed; /* the first few */
    loss rest;         /* from the first of the others to the end of the last */
    uint64_t rest_count, rest_bytes;
} loss_list;

/* Joins a loss to the previous one if they touch. Returns true if it gets a notice of its own. */
bool losses_add(loss_list *losses, loss added);

notice loss_notice(const loss *lost, const char *path);
void losses_report(const loss_list *losses, const char *path, notice_list *notices);
void losses_free(loss_list *losses);

#endif
