/* The input is taken as the end of a console log. */
#include "base/text.h"
#include "formats/text/ending.h"
#include "support.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    outcome found = {0};
    bool has_ended = ending_find((span){data, size}, &found);

    require(has_ended == (found.kind != OUTCOME_NONE));
    require(!has_ended || (*found.message && text_is_utf8(span_of(found.message))));
    require(!has_ended || !strpbrk(found.message, "\n\r\x1b"));
    outcome_free(&found);

    /* Whatever came before, a training that goes on has not ended. */
    buffer longer = {0};
    buffer_append(&longer, data, size);
    for (int step = 0; step < 10; step++)
        buffer_printf(&longer, "\nstep %d loss 0.5", step);
    require(!ending_find(buffer_span(&longer), &found));
    buffer_free(&longer);
    return 0;
}
