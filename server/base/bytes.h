/* Borrowed bytes, and little-endian numbers at any alignment. */
#ifndef BASE_BYTES_H
#define BASE_BYTES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "only little-endian hosts are supported");

typedef struct {
    const uint8_t *data;
    size_t size;
} span;

static inline span span_of(const char *text) {
    return (span){(const uint8_t *)text, strlen(text)};
}

static inline span span_after(span bytes, size_t count) {
    return (span){bytes.data + count, bytes.size - count};
}

static inline bool span_starts_with(span bytes, span prefix) {
    return bytes.size >= prefix.size &&
           (!prefix.size || memcmp(bytes.data, prefix.data, prefix.size) == 0);
}

static inline bool span_equal(span a, span b) {
    return a.size == b.size && span_starts_with(a, b);
}

/* Less the spaces and tabs at its ends. */
static inline span span_trim(span text) {
    while (text.size && (text.data[0] == ' ' || text.data[0] == '\t'))
        text = span_after(text, 1);
    while (text.size && (text.data[text.size - 1] == ' ' || text.data[text.size - 1] == '\t'))
        text.size--;
    return text;
}

/* Where `wanted` first stands among the bytes, or NULL. */
static inline const uint8_t *span_find(span bytes, span wanted) {
    if (!wanted.size)
        return bytes.data;

    while (bytes.size >= wanted.size) {
        const uint8_t *start = memchr(bytes.data, wanted.data[0], bytes.size - wanted.size + 1);
        if (!start || memcmp(start, wanted.data, wanted.size) == 0)
            return start;
        bytes = span_after(bytes, (size_t)(start + 1 - bytes.data));
    }
    return NULL;
}

static inline uint32_t load_u32(const void *from) {
    uint32_t word;
    memcpy(&word, from, sizeof word);
    return word;
}

static inline uint64_t load_u64(const void *from) {
    uint64_t word;
    memcpy(&word, from, sizeof word);
    return word;
}

static inline double load_double(const void *from) {
    double real;
    memcpy(&real, from, sizeof real);
    return real;
}

static inline void store_u32(void *to, uint32_t word) {
    memcpy(to, &word, sizeof word);
}

static inline void store_u64(void *to, uint64_t word) {
    memcpy(to, &word, sizeof word);
}

#endif
