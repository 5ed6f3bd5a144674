#include "api/csv.h"

#include "base/text.h"

/* Some spreadsheets trim a cell before they look at its first character. */
static bool looks_like_formula(const char *name) {
    char first = name[strspn(name, " \t\r\n")];
    return name[0] == '\t' || name[0] == '\r' || (first && strchr("=+-@", first));
}

void csv_put_name(buffer *out, const char *name) {
    /* Spreadsheets in many countries split at semicolons, and would start a new cell there. */
    bool is_quoted = strpbrk(name, ",;\"\t\r\n") != NULL;
    buffer text = {0};

    text_append_with_nul(&text, name, span_of("\\x00"));
    if (is_quoted)
        buffer_putc(out, '"');
    if (looks_like_formula(name))
        buffer_putc(out, '\'');

    for (size_t i = 0; i < text.size; i++) {
        if (text.data[i] == '"')
            buffer_putc(out, '"');
        buffer_putc(out, text.data[i]);
    }
    if (is_quoted)
        buffer_putc(out, '"');
    buffer_free(&text);
}
