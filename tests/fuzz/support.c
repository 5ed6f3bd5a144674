#include "support.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/text.h"

void fail_at(const char *file, int line, const char *condition) {
    fprintf(stderr, "%s:%d: does not hold: %s\n", file, line, condition);
    abort();
}

span take_bytes(span *rest, size_t size) {
    span taken = {rest->data, size < rest->size ? size : rest->size};

    if (taken.size)
        *rest = (span){rest->data + taken.size, rest->size - taken.size};
    return taken;
}

uint64_t take_word(span *rest, size_t size) {
    span bytes = take_bytes(rest, size);
    uint64_t word = 0;

    for (size_t i = 0; i < bytes.size; i++)
        word |= (uint64_t)bytes.data[i] << 8 * i;
    return word;
}

char *text_of(span bytes) {
    buffer text = {0};

    buffer_append(&text, bytes.data, bytes.size);
    char *exact = must_strdup(buffer_text(&text)); /* so that the sanitizer sees an overread */
    buffer_free(&text);
    return exact;
}

const char *scratch_folder(void) {
    const char *path = getenv("FUZZ_SCRATCH");

    require(path != NULL);
    return path;
}

static bool take_text(span *rest, const char *text) {
    return span_starts_with(*rest, span_of(text)) && take_bytes(rest, strlen(text)).size;
}

static bool take_one_of(span *rest, const char *choices) {
    return rest->size && rest->data[0] && strchr(choices, rest->data[0]) &&
           take_bytes(rest, 1).size;
}

static bool take_run_of(span *rest, const char *choices) {
    size_t size = rest->size;

    while (take_one_of(rest, choices))
        continue;
    return rest->size < size;
}

static bool take_mark(span *rest, const char *mark) {
    take_run_of(rest, " \t\r\n");
    bool is_there = take_one_of(rest, mark);
    take_run_of(rest, " \t\r\n");
    return is_there;
}

static bool take_number(span *rest) {
    static const char digits[] = "0123456789";

    take_one_of(rest, "-");
    if (!take_one_of(rest, "0") && !take_run_of(rest, digits))
        return false;
    if (take_one_of(rest, ".") && !take_run_of(rest, digits))
        return false;
    if (!take_one_of(rest, "eE"))
        return true;
    take_one_of(rest, "+-");
    return take_run_of(rest, digits);
}

static bool take_escape(span *rest) {
    if (!take_one_of(rest, "u"))
        return take_one_of(rest, "\"\\/bfnrt");

    for (int i = 0; i < 4; i++) {
        if (!isxdigit((int)take_word(rest, 1)))
            return false;
    }
    return true;
}

static bool take_string(span *rest) {
    if (!take_one_of(rest, "\""))
        return false;

    for (uint64_t byte; (byte = take_word(rest, 1)) != '"';) {
        if (byte < ' ' || (byte == '\\' && !take_escape(rest)))
            return false;
    }
    return true;
}

static bool take_leaf(span *rest) {
    if (rest->size && rest->data[0] == '"')
        return take_string(rest);
    return take_text(rest, "true") || take_text(rest, "false") || take_text(rest, "null") ||
           take_number(rest);
}

/* Takes a leaf or an empty container, after the openings that lead to it. `open` has a closing
 * bracket for each container that is not complete.
 */
static bool take_item(span *rest, buffer *open) {
    for (;;) {
        bool is_member = open->size && open->data[open->size - 1] == '}';
        if (is_member && !(take_string(rest) && take_mark(rest, ":")))
            return false;

        const char *closing = take_mark(rest, "{") ? "}" : take_mark(rest, "[") ? "]" : NULL;
        if (!closing)
            return take_leaf(rest);
        if (take_mark(rest, closing))
            return true;
        buffer_puts(open, closing);
    }
}

bool json_is_valid(span text) {
    bool is_valid = text_is_utf8(text);
    buffer open = {0};

    do {
        is_valid = is_valid && take_item(&text, &open);
        while (open.size && take_mark(&text, (char[]){open.data[open.size - 1], '\0'}))
            open.size--;
    } while (is_valid && open.size && take_mark(&text, ","));

    take_run_of(&text, " \t\r\n");
    is_valid = is_valid && !open.size && !text.size;
    buffer_free(&open);
    return is_valid;
}
