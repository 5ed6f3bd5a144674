/* What could not be read may have held the very NaN that matters. */
#include "base/memory.h"
#include "health/rules.h"

void rule_damaged(trial *judged, finding_list *findings) {
    for (size_t run_index = 0; run_index < judged->runs->count; run_index++) {
        const notice_list *notices = &judged->runs->items[run_index].notices;

        for (size_t i = 0; i < notices->count; i++) {
            const notice *each = &notices->items[i];
            if (each->kind == NOTICE_DAMAGED || each->kind == NOTICE_UNREADABLE)
                *list_add(findings) = (finding){.time = each->time > 0 ? each->time : NAN,
                                                .message = must_strdup(each->message),
                                                .brief_size = strlen(each->message),
                                                .file = label_new(each->file),
                                                .order = each->offset,
                                                .run_index = run_index};
        }
    }
}
