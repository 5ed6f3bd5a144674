/* Takes JSON apart, a token at a time, from text that may arrive in pieces. It allocates nothing.
 *
 * It reads JSON as programs really write it. Beyond the standard, it takes every number that
 * real_scan does (NaN, -Infinity, +1, .5), a comma before a closing bracket, and strings with any
 * bytes but a line end. The commas and colons are checked, and are no tokens.
 */
#ifndef BASE_JSON_SCAN_H
#define BASE_JSON_SCAN_H

#include "base/buffer.h"

enum { JSON_MAX_DEPTH = 1000 };

typedef enum {
    JSON_INCOMPLETE, /* only more text can tell, as with a number at the text's very end */
    JSON_WRONG,
    JSON_TOO_DEEP,
    JSON_OBJECT, /* its opening, as for an array */
    JSON_ARRAY,
    JSON_CLOSE,
    JSON_KEY,
    JSON_STRING,
    JSON_NUMBER,
    JSON_TRUE,
    JSON_FALSE,
    JSON_NULL,
} json_kind;

typedef struct {
    json_kind kind;
    bool has_escapes;
    span text; /* as it is written; for a key or a string, what is between the quotes */
    double number;
} json_token;

/* A zeroed scanner expects one value. Once that is whole, any further token is wrong. */
typedef struct {
    enum { EXPECT_VALUE, EXPECT_ITEM, EXPECT_KEY, EXPECT_COLON, EXPECT_COMMA } expects;
    unsigned depth; /* how many objects and arrays are open */
    uint64_t line_feeds;
    uint8_t array_bits[JSON_MAX_DEPTH / 8];
} json_scanner;

/* Takes the next token off the text. If it fails, the text is left at the start of that token. */
json_token json_scan(json_scanner *scanner, span *text);

/* Takes a whole value off the text. Returns its first token, or else the one that failed. */
json_token json_scan_value(span *text);

/* Appends what a key or a string stands for. An escape that JSON lacks stands for itself, as in a
 * Windows path. Half of a surrogate pair gives three bytes that are not UTF-8, so that names stay
 * distinct.
 */
void json_unescape(buffer *out, const json_token *token);

/* The same, as borrowed bytes. It overwrites `scratch` if there are escapes. */
span json_string(const json_token *token, buffer *scratch);

/* The text less the blanks and line ends at its start. */
span json_skip_blanks(span text);

/* The same, and less a byte-order mark, which files that were joined have on later lines too. */
span json_skip_line_start(span line);

static inline bool json_has_failed(json_kind kind) {
    return kind <= JSON_TOO_DEEP;
}

static inline bool json_is_scalar(json_kind kind) {
    return kind >= JSON_STRING;
}

#endif
