/* The tags of one log file, and the segments that their next points go to. */
#ifndef LOAD_TAGS_H
#define LOAD_TAGS_H

#include "base/map.h"
#include "store/store.h"

/* A tag's open segment of one kind. */
typedef struct track {
    segment *part; /* NULL before the first point */
    label *name;   /* borrowed from the tag */
    int64_t last_step;
    uint32_t epoch;
    sample_kind kind;
    bool may_repeat; /* its steps have, and that is usual for the tag */
    struct track *other_kind;
} track;

typedef struct {
    track first_track;
    bool has_nul; /* then the name is not the bytes of any tag that cleans to it */

    /* See sink_declare_kind and sink_borrow_kind. */
    sample_kind declared; /* or KIND_UNKNOWN */
    bool lends_kind, has_borrowed;
    char *detail; /* for a format to keep its samples' detail in; freed with the tag */
} tag_state;

typedef struct {
    map by_name;
} tag_table;

/* Tags are known by their clean names, so two that would look the same are one. A new one is added
 * if `may_add`, and is otherwise NULL.
 */
tag_state *tags_find(tag_table *tags, span bytes, bool may_add);

/* The same for a name that is clean already. It is added if need be. */
tag_state *tags_named(tag_table *tags, const char *name);

void tags_free(tag_table *tags);

/* The track of that kind, or else an unused one. */
track *tag_track(tag_state *tag, sample_kind kind);

#endif
