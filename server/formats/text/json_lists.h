/* A document that has a list for each column, as Keras's history does. No row is whole before the
 * last list is, so the lists are kept until the document ends.
 */
#ifndef FORMATS_TEXT_JSON_LISTS_H
#define FORMATS_TEXT_JSON_LISTS_H

#include "base/json_scan.h"
#include "formats/text/rows.h"

/* Each takes 8 bytes. A string that is no number counts once more for each 8 bytes of it. */
enum { MAX_LISTED_VALUES = 8000000 };

typedef struct kept_list kept_list;

/* It starts zeroed. */
typedef struct {
    LIST(kept_list *) lists;
    kept_list *open; /* the last, until it is closed */
    buffer items, texts, scratch;
    size_t lone_numbers; /* how many the document has outside of lists; the caller counts them */
} json_lists;

/* These two return false, with a doubt, past a limit. */
bool json_lists_open(json_lists *kept, rows *into, span name);
bool json_lists_add(json_lists *kept, rows *into, const json_token *scalar);

/* How many items the open list has. */
size_t json_lists_count(const json_lists *kept);

static inline void json_lists_close(json_lists *kept) {
    kept->open = NULL;
}

/* Closes the open list, and leaves it out. A `cause`, which is static, becomes a doubt if the other
 * lists make rows.
 */
void json_lists_reject(json_lists *kept, const char *cause);

/* Makes the rows, at most once. A list that is still open is taken to be cut short. */
void json_lists_yield(json_lists *kept, rows *into);

/* Leaves it zeroed. */
void json_lists_free(json_lists *kept);

#endif
