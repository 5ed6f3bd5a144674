#include "formats/format.h"

#include "base/memory.h"

void format_free_state(const format *of, void *state) {
    of->free_state(state);
    free(state);
}

void *format_scratch_for(format_scratch *scratch, const format *user) {
    if (scratch->owner != user) {
        format_scratch_free(scratch);
        scratch->owner = user;
        scratch->memory = must_zalloc(1, user->scratch_size);
    }
    return scratch->memory;
}

void format_scratch_free(format_scratch *scratch) {
    if (scratch->owner)
        scratch->owner->free_scratch(scratch->memory);
    free(scratch->memory);
    *scratch = (format_scratch){0};
}
