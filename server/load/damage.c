#include "load/damage.h"

#include <inttypes.h>

#include "base/memory.h"

/* A file with more holes than this is summed up, so that it cannot drown the other findings. */
enum { MAX_LISTED = 10 };

bool damage_add(damage_list *all, damage added) {
    size_t count = all->listed.count;

    if (count && all->listed.items[count - 1].end == added.start) {
        all->listed.items[count - 1].end = added.end;
        return false;
    }
    if (count < MAX_LISTED) {
        *list_add(&all->listed) = added;
        return true;
    }

    all->rest_count += all->rest.end != added.start;
    all->rest_bytes += added.end - added.start;
    if (!all->rest.cause)
        all->rest = added;
    all->rest.end = added.end;
    return false;
}

notice damage_notice(const damage *found, const char *path) {
    char *message = must_format("%" PRIu64 " bytes could not be read: %s",
                                found->end - found->start, found->cause);
    return notice_make(NOTICE_DAMAGED, path, found->start, found->time, message);
}

void damage_report(const damage_list *all, const char *path, notice_list *notices) {
    for (size_t i = 0; i < all->listed.count; i++)
        *list_add(notices) = damage_notice(&all->listed.items[i], path);
    if (!all->rest_count)
        return;

    const damage *rest = &all->rest;
    char *message = must_format(
        "%" PRIu64 " more bytes could not be read, in %" PRIu64 " place%s from here on: %s",
        all->rest_bytes, all->rest_count, all->rest_count == 1 ? "" : "s", rest->cause);
    *list_add(notices) = notice_make(NOTICE_DAMAGED, path, rest->start, rest->time, message);
}

static void archive_one(damage *found, archive *kept, const char *const *causes) {
    archive_value(kept, &found->start);
    archive_value(kept, &found->end);
    archive_value(kept, &found->time);
    archive_choice(kept, &found->cause, causes);
}

void damage_archive(damage_list *all, archive *kept, const char *const *causes) {
    archive_list_count(kept, &all->listed);
    for (size_t i = 0; i < all->listed.count; i++)
        archive_one(&all->listed.items[i], kept, causes);
    archive_one(&all->rest, kept, causes);
    archive_value(kept, &all->rest_count);
    archive_value(kept, &all->rest_bytes);
}

void damage_list_free(damage_list *all) {
    list_free(&all->listed);
    *all = (damage_list){0};
}
