/* A file that may be a text log, or lie beside one. It is read once, and again only if it changes.
 */
#ifndef TAIL_CANDIDATE_H
#define TAIL_CANDIDATE_H

#include "formats/text/recognize.h"
#include "tail/refusal.h"
#include "tail/sighting.h"

/* A zeroed one has not been looked at. */
typedef struct {
    sighting seen;
    bool is_checked; /* nothing suggests that it has changed since */
    bool is_regular;
    bool was_searched; /* its folder was, when it was last looked at */
    uint64_t changes;  /* how often it may have */

    /* What recognize has said. Most files are no logs, and must cost little memory. */
    glance *as_log; /* owned; NULL if it is none */
    uint64_t holds_to, head_hash;
    uint64_t known_at; /* among those changes */
    int error;
    bool is_text;
    uint8_t polls; /* see candidate_note_poll */

    job *task; /* borrowed from texts.c, if it is being read */
    refusal *refused;
} candidate;

/* Accepts NULL. */
void candidate_free(candidate *file, const tail_context *context);

/* Asks for another check. A quiet file that is no log, as most of a data set are, gets one only at
 * every few polls.
 */
void candidate_note_poll(candidate *file, const tail_context *context);

/* Brings `seen` up to date, and opens nothing. */
void candidate_check(candidate *file, const char *path);

/* After that: finds out whether it is a log. Any numbers will do in one that the user asked for. */
void candidate_recognize(candidate *file, const char *path, bool is_asked_for);

static inline double candidate_time(const candidate *file) {
    return stamp_modified_time(&file->seen.last);
}

static inline bool candidate_is_quiet(const candidate *file, const tail_context *context) {
    return clock_wall_s() - candidate_time(file) > context->options->quiet_after_s;
}

#endif
