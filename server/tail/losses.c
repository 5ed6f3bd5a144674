#include "tail/losses.h"

#include <inttypes.h>

#include "base/memory.h"

/* A file with more holes than this is summed up, so that it cannot drown the other findings. */
enum { MAX_LISTED = 10 };

bool losses_add(loss_list *losses, loss added) {
    size_t count = losses->listed.count;

    if (count && losses->listed.items[count - 1].end == added.start) {
        losses->listed.items[count - 1].end = added.end;
        return false;
    }
    if (count < MAX_LISTED) {
        *list_add(&losses->listed) = added;
        return true;
    }

    losses->rest_count += losses->rest.end != added.start;
    losses->rest_bytes += added.end - added.start;
    if (!losses->rest.cause)
        losses->rest = added;
    losses->rest.end = added.end;
    return false;
}

notice loss_notice(const loss *lost, const char *path) {
    char *message = must_format("%" PRIu64 " bytes could not be read: %s", lost->end - lost->start,
                                lost->cause);
    return notice_make(NOTICE_DAMAGED, path, lost->start, lost->time, message);
}

void losses_report(const loss_list *losses, const char *path, notice_list *notices) {
    for (size_t i = 0; i < losses->listed.count; i++)
        *list_add(notices) = loss_notice(&losses->listed.items[i], path);
    if (!losses->rest_count)
        return;

    const loss *rest = &losses->rest;
    char *message = must_format(
        "%" PRIu64 " more bytes could not be read, in %" PRIu64 " place%s from here on: %s",
        losses->rest_bytes, losses->rest_count, losses->rest_count == 1 ? "" : "s", rest->cause);
    *list_add(notices) = notice_make(NOTICE_DAMAGED, path, rest->start, rest->time, message);
}

void losses_free(loss_list *losses) {
    list_free(&losses->listed);
    *losses = (loss_list){0};
}
