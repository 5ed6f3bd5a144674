#include "formats/text/syntax.h"

static size_t read_text(void *state, const layout *shape, rows *into, span text) {
    (void)state, (void)shape, (void)into;
    return text.size;
}

const syntax json_lines_syntax = {.read = read_text};
