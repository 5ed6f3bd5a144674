#include "base/log.h"

#include <stdio.h>

#include "base/text.h"

void log_message(const char *format, ...) {
    buffer message = {0}, line = {0};
    va_list arguments;

    va_start(arguments, format);
    buffer_vprintf(&message, format, arguments);
    va_end(arguments);

    text_append_printable(&line, buffer_text(&message));
    fprintf(stderr, "tailboard: %s\n", buffer_text(&line));
    buffer_free(&message);
    buffer_free(&line);
}
