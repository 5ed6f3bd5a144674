#include "api/request.h"

#include <ctype.h>

#include "base/text.h"

static void add_parameter(request *asked, span name, span value) {
    /* A stray "&" is no parameter. */
    if (name.size || value.size)
        *list_add(&asked->parameters) = (parameter){text_clean(name), text_clean(value)};
}

static span decode(buffer *out, const char *text, size_t size, char plus) {
    for (size_t at = 0; at < size; at++) {
        if (text[at] == '%' && at + 2 < size && isxdigit((uint8_t)text[at + 1]) &&
            isxdigit((uint8_t)text[at + 2])) {
            char digits[] = {text[at + 1], text[at + 2], '\0'};
            buffer_putc(out, (char)strtol(digits, NULL, 16));
            at += 2;
        } else {
            buffer_putc(out, (char)(text[at] == '+' ? plus : text[at]));
        }
    }
    return buffer_span(out);
}

void request_add_query(request *asked, const char *encoded) {
    while (*encoded) {
        size_t size = strcspn(encoded, "&"), name_size = strcspn(encoded, "&=");
        size_t value_start = name_size < size ? name_size + 1 : size;
        buffer name = {0}, value = {0};

        add_parameter(asked, decode(&name, encoded, name_size, ' '),
                      decode(&value, encoded + value_start, size - value_start, ' '));
        buffer_free(&name);
        buffer_free(&value);
        encoded += size + (encoded[size] == '&');
    }
}

char *request_decode_path(span encoded) {
    buffer bytes = {0};
    char *path = text_clean(decode(&bytes, (const char *)encoded.data, encoded.size, '+'));

    buffer_free(&bytes);
    return path;
}

char *request_take_parameter(request *asked, const char *name) {
    char *last = NULL;
    size_t kept = 0;

    for (size_t i = 0; i < asked->parameters.count; i++) {
        parameter each = asked->parameters.items[i];
        if (strcmp(each.name, name) == 0) {
            free(each.name);
            free(last);
            last = each.value;
        } else {
            asked->parameters.items[kept++] = each;
        }
    }
    asked->parameters.count = kept;
    return last;
}

void request_free(request *asked) {
    for (size_t i = 0; i < asked->parameters.count; i++) {
        free(asked->parameters.items[i].name);
        free(asked->parameters.items[i].value);
    }
    list_free(&asked->parameters);
}
