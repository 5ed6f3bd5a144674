/* What could not be read may have held the very NaN that matters. */
#include "base/memory.h"
#include "health/rules.h"

void rule_damaged(const subject *judged, finding_list *findings) {
    for (size_t i = 0; i < judged->run->notices.count; i++) {
        const notice *each = &judged->run->notices.items[i];
        if (each->kind != NOTICE_DAMAGED && each->kind != NOTICE_UNREADABLE)
            continue;

        *list_add(findings) = (finding){.time = each->time > 0 ? each->time : NAN,
                                        .message = must_strdup(each->message),
                                        .brief_size = strlen(each->message),
                                        .file = label_new(each->file),
                                        .order = each->offset};
    }
}
