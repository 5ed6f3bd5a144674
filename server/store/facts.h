/* What a log file says besides its points. */
#ifndef STORE_FACTS_H
#define STORE_FACTS_H

#include <math.h>
#include <stdint.h>

#include "base/list.h"
#include "sample/hparam.h"
#include "sample/job.h"

/* When events were written. Wall times of zero or less, NaN and infinity are left out, as some
 * writers put them where they have no time. In a zeroed timeline there is no event yet.
 */
typedef struct {
    double first, last;     /* the lowest and the highest time */
    double latest;          /* of the event furthest into the file: `last`, unless a clock erred */
    double longest_pause_s; /* between two events */
} timeline;

static inline bool time_is_known(double time) {
    return time > 0 && time < INFINITY;
}

/* Returns whether the time is now the highest. pattern_match.c has a short cut for most times. */
static inline bool timeline_add(timeline *times, double time) {
    if (!(time > times->last && time < INFINITY)) {
        if (time_is_known(time)) {
            times->first = time < times->first ? time : times->first;
            times->latest = time;
        }
        return false;
    }

    if (times->last == 0)
        times->first = time;
    else if (time - times->last > times->longest_pause_s)
        times->longest_pause_s = time - times->last;
    times->last = times->latest = time;
    return true;
}

/* A step that training went back to, and when. */
typedef struct {
    int64_t step;
    double time;
} moment;

typedef LIST(moment) moment_list;

typedef enum { NOTICE_DAMAGED, NOTICE_UNREADABLE, NOTICE_STEPS, NOTICE_CLOCK } notice_kind;

typedef struct {
    notice_kind kind;
    char *file; /* clean text, as is the message; both owned */
    uint64_t offset;
    double time; /* of the last event before it, or 0 */
    char *message;
} notice;

typedef LIST(notice) notice_list;

typedef struct {
    timeline times;
    uint64_t last_time_offset; /* of the event that has `times.last` */
    moment_list starts;        /* where the file says that training began again, in file order */
    bool is_in_order; /* its lines order its points, so its starts are about no other file */
    bool is_held_out; /* all of it is a validation's, whatever its tags say */
    notice_list notices;
    hparam_list hparams;
    outcome outcome; /* if it has no time, `times.last` stands in for that */
    uint64_t bytes_read, bytes_total;

    /* A job's record says nothing of when or how far its run has trained. This never changes. */
    bool is_job_record;
    job_ending job;
} file_facts;

/* `to` must be empty. */
void facts_copy(file_facts *to, const file_facts *from);
void facts_free(file_facts *facts);

const char *notice_kind_name(notice_kind kind);

/* Takes over `message`. The notice's own is the path, the offset and then that. */
notice notice_make(notice_kind kind, const char *path, uint64_t offset, double time, char *message);

/* For a text file, in which a line says more. Its offset is 0. */
notice notice_make_for_line(notice_kind kind, const char *path, uint64_t line, char *message);
void notice_free(notice *unwanted);

void notices_append(notice_list *to, const notice_list *from);
void notices_free(notice_list *list);

#endif
