/* The parts of one file that could not be read. A zeroed list is empty. */
#ifndef LOAD_DAMAGE_H
#define LOAD_DAMAGE_H

#include "base/archive.h"
#include "store/facts.h"

typedef struct {
    uint64_t start, end;
    double time;       /* of the last event before it, or 0 */
    const char *cause; /* static */
} damage;

typedef struct {
    LIST(damage) listed; /* the first few */
    damage rest;         /* from the first of the others to the end of the last */
    uint64_t rest_count, rest_bytes;
} damage_list;

/* Joins damage to the previous if they touch. Returns true if it gets a notice of its own. */
bool damage_add(damage_list *all, damage added);

notice damage_notice(const damage *found, const char *path);
void damage_report(const damage_list *all, const char *path, notice_list *notices);

/* It fails if there is a cause that is not among `causes`, which end with NULL. */
void damage_archive(damage_list *all, archive *kept, const char *const *causes);

void damage_list_free(damage_list *all);

#endif
