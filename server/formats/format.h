/* What a format of log files must be able to do. Each has a folder here, and a row in table.c.
 *
 * A format only turns bytes into samples. Finding files, noticing that one was replaced, errors,
 * limits and locks are all dealt with around it.
 */
#ifndef FORMATS_FORMAT_H
#define FORMATS_FORMAT_H

#include "load/sink.h"

/* One go at a file. It should take about ten milliseconds, so that others get theirs. */
typedef struct {
    int fd;
    uint64_t file_size;
    double modified_time;
    bool has_changed;    /* since its last turn */
    bool is_quiet;       /* it has not changed for so long that its writer seems to have ended */
    bool has_spare_core; /* another thread may help with it */
    sink *into;
    batch *points; /* empty at first */
} turn;

typedef struct {
    uint64_t taken;     /* the bytes before this offset are read, or given up as damage */
    uint64_t examined;  /* how far the file has been looked at */
    bool has_more;      /* the turn was over before the file was */
    int error;          /* an errno that stopped it at `taken`, or 0 */
    const char *damage; /* static: the cause, if all from `taken` on is damaged so far */
    bool has_news;      /* it added something, though it may have taken no more bytes */
    bool may_heal;      /* it deserves another look, even if the file seems unchanged */
    bool has_healed;    /* nothing was read, and the file must start over */
} turn_result;

/* A point whose contents are wanted. */
typedef struct {
    int fd;
    uint64_t file_size;
    bool is_same_file; /* as in the last request with this scratch memory */
    const char *tag;
    sample_kind kind;
    const point *at;
    const payload *place;
} contents_request;

typedef enum {
    CONTENTS_READ,
    CONTENTS_GONE,      /* the file has changed or gone since the point was read */
    CONTENTS_MALFORMED, /* the writer logged something that is not of its kind; see `fault` */
    CONTENTS_NO_MEMORY,
} contents_status;

static inline contents_status contents_read_if(bool has_memory) {
    return has_memory ? CONTENTS_READ : CONTENTS_NO_MEMORY;
}

typedef struct {
    /* Whether a file of this name is one of the format's. NULL if the contents decide. */
    bool (*claims)(const char *file_name);

    /* What it keeps for each file, and for each thread. Both start zeroed. The functions free what
     * they hold, and not themselves.
     */
    size_t state_size, scratch_size;
    void (*free_state)(void *state);
    void (*free_scratch)(void *scratch);
    bool refers_to_tags; /* its state does, to the sink's, from one turn to the next */

    /* Goes on from where the last turn ended. It leaves a half-written end for later. */
    turn_result (*read_turn)(void *state, void *scratch, const turn *given);

    /* For the cache: saves the state and the sink's damage between two turns, or loads them. Where
     * that would not read on as a fresh start does, it fails the archive.
     */
    void (*archive_state)(void *state, sink *into, archive *kept);

    /* A hash of what else than a file's bytes and name its points depend on. NULL if nothing. */
    uint64_t (*hash_circumstances)(const char *path);

    /* Verifies that it is the very value that gave the point. It may borrow from `scratch`.
     * NULL for a format that has only scalars.
     */
    contents_status (*read_contents)(void *scratch, const contents_request *asked, contents *read);
} format;

/* Frees it and what it holds. */
void format_free_state(const format *of, void *state);

/* A thread's scratch memory, which serves one format at a time. A zeroed one is ready. */
typedef struct {
    const format *owner;
    void *memory;
} format_scratch;

void *format_scratch_for(format_scratch *scratch, const format *user);
void format_scratch_free(format_scratch *scratch);

#endif
