#include "http/token.h"

#include <ctype.h>
#include <errno.h>
#include <stdio.h>

#include "base/buffer.h"
#include "base/log.h"
#include "base/memory.h"
#include "os/random.h"

enum { RANDOM_BYTES = 24, MAX_FILE_BYTES = 1024 };

char *token_generate(void) {
    uint8_t random[RANDOM_BYTES];
    buffer token = {0};

    if (!random_fill(random, sizeof random)) {
        log_message("cannot make a token: %s; give one with --token-file", strerror(errno));
        return NULL;
    }
    for (size_t i = 0; i < sizeof random; i++)
        buffer_printf(&token, "%02x", random[i]);
    return buffer_take(&token);
}

static span trim(span text) {
    while (text.size && isspace(text.data[text.size - 1]))
        text.size--;
    while (text.size && isspace(text.data[0]))
        text = span_after(text, 1);
    return text;
}

/* A header could carry nothing else. */
static bool is_printable_ascii(span text) {
    for (size_t i = 0; i < text.size; i++) {
        if (text.data[i] < ' ' || text.data[i] > '~')
            return false;
    }
    return true;
}

char *token_read(const char *path) {
    uint8_t bytes[MAX_FILE_BYTES + 1];
    FILE *file = fopen(path, "re");
    size_t size = file ? fread(bytes, 1, sizeof bytes, file) : 0;
    const char *fault = !file || ferror(file) ? strerror(errno) : NULL;
    span token = trim((span){bytes, size});

    if (file)
        fclose(file);
    if (!fault && !token.size)
        fault = "it is empty";
    if (!fault && (size > MAX_FILE_BYTES || !is_printable_ascii(token)))
        fault = "it must be one line of ASCII, of at most 1024 bytes";
    if (!fault)
        return must_format("%.*s", (int)token.size, (const char *)token.data);

    log_message("cannot use --token-file %s: %s", path, fault);
    return NULL;
}

bool token_matches(const char *token, span shown) {
    span expected = span_of(token);
    volatile size_t difference = expected.size ^ shown.size;

    for (size_t i = 0, at = 0; i < shown.size; i++) {
        difference |= (size_t)(shown.data[i] ^ expected.data[at]);
        at = (at + 1) % expected.size;
    }
    return difference == 0;
}
