#include "store/facts.h"

#include <inttypes.h>

#include "base/memory.h"
#include "base/text.h"

void facts_copy(file_facts *to, const file_facts *from) {
    *to = (file_facts){.times = from->times,
                       .last_time_offset = from->last_time_offset,
                       .outcome = outcome_copy(&from->outcome),
                       .is_in_order = from->is_in_order,
                       .is_held_out = from->is_held_out,
                       .bytes_read = from->bytes_read,
                       .bytes_total = from->bytes_total,
                       .is_job_record = from->is_job_record,
                       .job = job_ending_copy(&from->job)};

    for (size_t i = 0; i < from->starts.count; i++)
        *list_add(&to->starts) = from->starts.items[i];
    notices_append(&to->notices, &from->notices);
    hparams_merge(&to->hparams, &from->hparams);
}

void facts_free(file_facts *facts) {
    list_free(&facts->starts);
    notices_free(&facts->notices);
    hparams_free(&facts->hparams);
    outcome_free(&facts->outcome);
    job_ending_free(&facts->job);
    *facts = (file_facts){0};
}

const char *notice_kind_name(notice_kind kind) {
    static const char *const names[] = {"damaged", "unreadable", "steps", "clock"};
    return names[kind];
}

notice notice_make(notice_kind kind, const char *path, uint64_t offset, double time,
                   char *message) {
    notice made = {.kind = kind, .file = text_clean(span_of(path)), .offset = offset, .time = time};

    made.message = must_format("%s, offset %" PRIu64 ": %s", made.file, offset, message);
    free(message);
    return made;
}

notice notice_make_for_line(notice_kind kind, const char *path, uint64_t line, char *message) {
    notice made = {.kind = kind, .file = text_clean(span_of(path))};

    made.message = must_format("%s, line %" PRIu64 ": %s", made.file, line, message);
    free(message);
    return made;
}

void notice_free(notice *unwanted) {
    free(unwanted->file);
    free(unwanted->message);
    *unwanted = (notice){0};
}

void notices_append(notice_list *to, const notice_list *from) {
    for (size_t i = 0; i < from->count; i++) {
        notice copy = from->items[i];
        copy.file = must_strdup(copy.file);
        copy.message = must_strdup(copy.message);
        *list_add(to) = copy;
    }
}

void notices_free(notice_list *list) {
    for (size_t i = 0; i < list->count; i++)
        notice_free(&list->items[i]);
    list_free(list);
}
