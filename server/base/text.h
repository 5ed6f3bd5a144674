/* Turns the bytes that users bring (tags, file names, logged text) into clean text.
 *
 * Clean text is a C string of valid UTF-8, except that NUL is spelled TEXT_NUL. A byte that is not
 * UTF-8 becomes the four characters `\xNN`, so names stay distinct and can be asked for. Cleaning
 * happens once, on the way in; every output can then rely on it.
 */
#ifndef BASE_TEXT_H
#define BASE_TEXT_H

#include "base/buffer.h"

/* An overlong form, which valid UTF-8 never holds. */
#define TEXT_NUL "\xc0\x80"

void text_append_clean(buffer *out, span bytes);

/* As text_append_clean, but of more than `max_bytes` only the start, with an ellipsis. */
void text_append_shortened(buffer *out, span bytes, size_t max_bytes);

/* The size of the valid UTF-8 character that starts the bytes, or 0. They must not be empty. */
size_t text_decode_character(span bytes, uint32_t *code);

bool text_is_utf8(span bytes);

/* How many of the first bytes are clean text as they stand: valid UTF-8, with no NUL. */
size_t text_clean_prefix(span bytes);

/* The caller frees the result. */
char *text_clean(span bytes);

/* Appends text with its control characters spelled `\xNN`, so that a terminal only shows it. */
void text_append_printable(buffer *out, const char *text);

/* Appends clean text with every occurrence of TEXT_NUL replaced by `nul`. */
void text_append_with_nul(buffer *out, const char *text, span nul);

/* Appends clean text as a part of a URL. */
void text_append_url_escaped(buffer *out, const char *text);

/* As strstr, but ASCII letters match in either case. */
const char *text_find_ignoring_case(const char *text, const char *wanted);

/* Ends `*rest` at its first separator, and returns that part. `*rest` moves on to the next part, or
 * becomes NULL after the last. Returns NULL if it was NULL.
 */
char *text_take_part(char **rest, const char *separators);

#endif
