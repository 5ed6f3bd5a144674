/* Saves state as bytes, and loads it again. One function does both for a type, by passing each of
 * its members here, so the two cannot disagree. What is loaded into must be zeroed.
 *
 * The bytes are those of memory. Only the same build can load them, and only from a place that it
 * trusts: sizes are checked, but not what they mean.
 */
#ifndef BASE_ARCHIVE_H
#define BASE_ARCHIVE_H

#include "base/buffer.h"
#include "base/list.h"

typedef struct {
    buffer *out;     /* NULL when loading */
    span in;         /* what is left to load */
    bool has_failed; /* the state cannot be saved, or the bytes cannot be loaded */
} archive;

static inline bool archive_is_loading(const archive *kept) {
    return !kept->out;
}

/* Fails the archive unless the condition holds. Returns whether all is well so far. */
static inline bool archive_require(archive *kept, bool condition) {
    kept->has_failed |= !condition;
    return !kept->has_failed;
}

void archive_bytes(archive *kept, void *bytes, size_t size);

/* For a value that holds no pointer. */
#define archive_value(kept, value) archive_bytes((kept), (value), sizeof *(value))

/* Returns `count` when saving, and the saved one when loading. Each item must take a byte. */
size_t archive_count(archive *kept, size_t count);

/* Gives a list its zeroed items when loading. They are the caller's to pass on. */
#define archive_list_count(kept, list)                                                             \
    for (size_t wanted_ = archive_count((kept), (list)->count); (list)->count < wanted_;)          \
    (void)list_add(list)

/* For a list whose items hold no pointer. */
#define archive_list(kept, list)                                                                   \
    do {                                                                                           \
        archive_list_count((kept), (list));                                                        \
        archive_bytes((kept), (list)->items, (list)->count *LIST_ITEM_SIZE(list));                 \
    } while (0)

/* These two return what they are given when saving. What they load is borrowed from the bytes. */
span archive_span(archive *kept, span bytes);
const char *archive_borrowed_text(archive *kept, const char *text); /* may be NULL */

/* For a string that is owned, or NULL. */
void archive_text(archive *kept, char **text);

/* For a static string, or NULL. It must equal one of `choices`, which end with NULL. */
void archive_choice(archive *kept, const char **text, const char *const *choices);

#endif
