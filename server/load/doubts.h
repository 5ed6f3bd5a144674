/* The lines of a text log that were left out, each with its cause. */
#ifndef LOAD_DOUBTS_H
#define LOAD_DOUBTS_H

#include "store/facts.h"

enum { MAX_LISTED_DOUBTS = 10 };

/* A zeroed one is empty. */
typedef struct {
    notice_list listed;
    uint64_t unlisted, last_line;
} doubt_list;

/* Returns its notice, borrowed, or NULL if it is only counted. */
const notice *doubts_add(doubt_list *doubts, const char *path, uint64_t line, const char *cause);

void doubts_report(const doubt_list *doubts, const char *path, notice_list *notices);
void doubts_free(doubt_list *doubts);

#endif
