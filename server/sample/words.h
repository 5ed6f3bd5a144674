/* Finds phrases in a tag, whatever its case and punctuation.
 *
 * A tag is first spelled as words: `Train/valMSE_top1` is `^ / train / val mse top 1 / $`. So a
 * phrase can ask for a whole part of the tag with slashes, and for its ends with `^` and `$`.
 */
#ifndef SAMPLE_WORDS_H
#define SAMPLE_WORDS_H

#include "base/map.h"

enum { WORDS_MAX_BYTES = 512 };

typedef struct {
    char text[WORDS_MAX_BYTES]; /* each word has a space after it */
    size_t size;
} words;

/* Of a tag that is too long, it takes the end. */
void words_of_tag(words *spelled, const char *tag);

/* Gives a meaning to static `phrases` of up to four words, with `|` between them. Meanings are
 * rows of one array.
 */
void phrases_add(map *known, const char *phrases, const void *meaning);

/* Whether each word of the tag, but for marks and numbers, is a known phrase. */
bool phrases_cover(const map *known, const words *spelled);

/* Of the meanings of the phrases that the tag has, the one that is first in its array, or NULL. */
const void *phrases_find(const map *known, const words *spelled);

#endif
