#include "alerts/kinds.h"

#include <string.h>

enum { FINISHED_INDEX = FINDING_KIND_COUNT + 1 };

static const char *name_of_bit(unsigned index) {
    if (index == FINISHED_INDEX)
        return "finished";
    return index == FINDING_KIND_COUNT ? "diverged" : finding_kind_name(index);
}

/* Empty if there is no such kind. */
static kind_set kind_named(const char *word, size_t length) {
    for (unsigned i = 0; i <= FINISHED_INDEX; i++) {
        const char *name = name_of_bit(i);
        if (strlen(name) == length && strncmp(name, word, length) == 0)
            return FINDING_BIT(i);
    }
    return 0;
}

bool kinds_add(kind_set *kinds, const char *list) {
    for (;;) {
        list += strspn(list, " ");
        size_t length = strcspn(list, ",");
        kind_set named = kind_named(list, length);

        *kinds |= named;
        if (!named || !list[length])
            return named != 0;
        list += length + 1;
    }
}

void kinds_put_names(buffer *out) {
    buffer_puts(out, name_of_bit(FINDING_KIND_COUNT));
    for (unsigned i = 0; i < FINDING_KIND_COUNT; i++)
        buffer_printf(out, ", %s", name_of_bit(i));
    buffer_printf(out, ", %s", name_of_bit(FINISHED_INDEX));
}

static kind_set kinds_of_list(const finding_list *findings) {
    kind_set kinds = 0;

    for (size_t i = 0; i < findings->count; i++)
        kinds |= FINDING_BIT(findings->items[i].kind);
    return kinds;
}

kind_set kinds_of_verdict(const verdict *judged) {
    return kinds_of_list(&judged->findings) | kinds_of_list(&judged->notes) |
           (judged->state == STATE_DIVERGED ? (kind_set)KINDS_DIVERGED : 0);
}
