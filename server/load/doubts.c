#include "load/doubts.h"

#include <inttypes.h>

#include "base/memory.h"
#include "base/text.h"

/* A cause may quote the file's bytes. */
static char *as_utf8(const char *cause) {
    return text_is_utf8(span_of(cause)) ? must_strdup(cause) : text_clean(span_of(cause));
}

const notice *doubts_add(doubt_list *doubts, const char *path, uint64_t line, const char *cause) {
    doubts->last_line = line;
    if (doubts->listed.count == MAX_LISTED_DOUBTS) {
        doubts->unlisted++;
        return NULL;
    }

    notice *added = list_add(&doubts->listed);
    *added = notice_make_for_line(NOTICE_UNREADABLE, path, line, as_utf8(cause));
    return added;
}

void doubts_report(const doubt_list *doubts, const char *path, notice_list *notices) {
    notices_append(notices, &doubts->listed);
    if (doubts->unlisted)
        *list_add(notices) = notice_make_for_line(
            NOTICE_UNREADABLE, path, doubts->last_line,
            must_format("this is the last of %" PRIu64 " more places where something is left out",
                        doubts->unlisted));
}

void doubts_free(doubt_list *doubts) {
    notices_free(&doubts->listed);
}
