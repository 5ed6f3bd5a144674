#include "cli/print.h"

#include <stdio.h>
#include <unistd.h>

/* In UTF-8, the controls from U+0080 to U+009F are this lead byte and then their own number. */
enum { DELETE = 0x7f, C1_LEAD = 0xc2, C1_FIRST = 0x80, C1_LAST = 0x9f };

static void print_harmless(span bytes) {
    for (size_t i = 0; i < bytes.size; i++) {
        unsigned byte = bytes.data[i], next = i + 1 < bytes.size ? bytes.data[i + 1] : 0;

        if (byte == C1_LEAD && next >= C1_FIRST && next <= C1_LAST)
            printf("\\u%04x", bytes.data[++i]);
        else if ((byte < ' ' && byte != '\n') || byte == DELETE)
            printf("\\u%04x", byte);
        else
            putchar((int)byte);
    }
}

void print_body(span bytes) {
    if (isatty(STDOUT_FILENO))
        print_harmless(bytes);
    else if (bytes.size)
        fwrite(bytes.data, 1, bytes.size, stdout);
}
