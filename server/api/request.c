#include "api/request.h"

#include <ctype.h>

#include "base/text.h"

void request_add_parameter(request *asked, span name, span value) {
    /* A stray "&" is no parameter. */
    if (name.size || value.size)
        *list_add(&asked->parameters) = (parameter){text_clean(name), text_clean(value)};
}

static span decode(buffer *out, const char *text, size_t size) {
    for (size_t at = 0; at < size; at++) {
        if (text[at] == '%' && at + 2 < size && isxdigit((uint8_t)text[at + 1]) &&
            isxdigit((uint8_t)text[at + 2])) {
            char digits[] = {text[at + 1], text[at + 2], '\0'};
            buffer_putc(out, (char)strtol(digits, NULL, 16));
            at += 2;
        } else {
            buffer_putc(out, (char)(text[at] == '+' ? ' ' : text[at]));
        }
    }
    return buffer_span(out);
}

void request_add_query(request *asked, const char *encoded) {
    while (*encoded) {
        size_t size = strcspn(encoded, "&"), name_size = strcspn(encoded, "&=");
        size_t value_start = name_size < size ? name_size + 1 : size;
        buffer name = {0}, value = {0};

        request_add_parameter(asked, decode(&name, encoded, name_size),
                              decode(&value, encoded + value_start, size - value_start));
        buffer_free(&name);
        buffer_free(&value);
        encoded += size + (encoded[size] == '&');
    }
}

void request_free(request *asked) {
    for (size_t i = 0; i < asked->parameters.count; i++) {
        free(asked->parameters.items[i].name);
        free(asked->parameters.items[i].value);
    }
    list_free(&asked->parameters);
}
