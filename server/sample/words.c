#include "sample/words.h"

#include <ctype.h>
#include <strings.h>

enum {
    MAX_PHRASE_WORDS = 4,
    MAX_TAG_TAKEN = WORDS_MAX_BYTES / 2 - 8, /* a byte may become a word and its space */
    MIN_CAMEL_WORD = 3,                      /* so that mAP and IoU stay whole */
};

static size_t letters_at(const char *text, int (*is_wanted)(int)) {
    size_t size = 0;

    while (is_wanted((uint8_t)text[size]))
        size++;
    return size;
}

static bool starts_with_loss(const char *text) {
    return (*text == 'l' || *text == 'L') && strncasecmp(text, "loss", strlen("loss")) == 0;
}

/* "loss" is a word wherever it stands, as in logloss and lossD. */
static size_t word_size(const char *text) {
    if (isdigit((uint8_t)text[0]))
        return letters_at(text, isdigit);
    if (starts_with_loss(text))
        return strncasecmp(text, "losses", strlen("losses")) ? strlen("loss") : strlen("losses");

    size_t size = 1;
    for (; isalpha((uint8_t)text[size]) && !starts_with_loss(text + size); size++) {
        bool starts_word = islower((uint8_t)text[size + 1]) ||
                           (size >= MIN_CAMEL_WORD && islower((uint8_t)text[size - 1]));
        if (isupper((uint8_t)text[size]) && starts_word)
            break;
    }
    return size;
}

static void add_word(words *spelled, const char *word, size_t size) {
    for (size_t i = 0; i < size; i++)
        spelled->text[spelled->size++] = (char)tolower((uint8_t)word[i]);
    spelled->text[spelled->size++] = ' ';
}

void words_of_tag(words *spelled, const char *tag) {
    size_t length = strlen(tag);

    spelled->size = 0;
    add_word(spelled, "^ /", 3);
    for (const char *at = tag + (length > MAX_TAG_TAKEN ? length - MAX_TAG_TAKEN : 0); *at;) {
        size_t size = isalnum((uint8_t)*at) ? word_size(at) : *at == '/';
        if (size)
            add_word(spelled, at, size);
        at += size ? size : 1;
    }
    add_word(spelled, "/ $", 3);
}

void phrases_add(map *known, const char *phrases, const void *meaning) {
    while (*phrases) {
        span phrase = {(const uint8_t *)phrases, strcspn(phrases, "|")};
        map_put(known, phrase, (void *)meaning);
        phrases += phrase.size + (phrases[phrase.size] == '|');
    }
}

static const char *next_word(const char *word, const char *end) {
    return (const char *)memchr(word, ' ', (size_t)(end - word)) + 1;
}

bool phrases_cover(const map *known, const words *spelled) {
    const char *end = spelled->text + spelled->size;

    for (const char *word = spelled->text, *next; word < end; word = next) {
        next = next_word(word, end);
        span alone = {(const uint8_t *)word, (size_t)(next - 1 - word)};
        if (isalpha((uint8_t)*word) && !map_get(known, alone))
            return false;
    }
    return true;
}

const void *phrases_find(const map *known, const words *spelled) {
    const char *end = spelled->text + spelled->size, *first = NULL;

    for (const char *start = spelled->text; start < end; start = next_word(start, end)) {
        const char *after = start;
        for (int count = 0; count < MAX_PHRASE_WORDS && after < end; count++) {
            after = next_word(after, end);
            const char *meaning =
                map_get(known, (span){(const uint8_t *)start, (size_t)(after - 1 - start)});
            first = meaning && (!first || meaning < first) ? meaning : first;
        }
    }
    return first;
}
