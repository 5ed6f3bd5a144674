/* How a text log is written, as far as its beginning tells. recognize.h finds that out. */
#ifndef FORMATS_TEXT_LAYOUT_H
#define FORMATS_TEXT_LAYOUT_H

#include <stdbool.h>
#include <stdint.h>

typedef enum { ENCODING_UTF8, ENCODING_UTF16_LE, ENCODING_UTF16_BE } text_encoding;

/* Of two copies of one training's log, the one that comes first here is read. */
typedef enum {
    SYNTAX_JSON_DOCUMENT,
    SYNTAX_DELIMITED,
    SYNTAX_JSON_LINES,
    SYNTAX_MLFLOW,
    SYNTAX_CONSOLE,
    SYNTAX_COUNT
} syntax_kind;

typedef enum { DECIMAL_UNKNOWN, DECIMAL_POINT, DECIMAL_COMMA } decimal_mark;

typedef struct {
    text_encoding encoding;
    syntax_kind syntax;
    uint8_t delimiter; /* of a table; a space stands for any number of blanks */
    decimal_mark decimals;

    /* Hashes of the names of two columns. Without a step column, which is 0, rows are numbered. The
     * lead is the training's main value: where its steps go back, a new training has begun.
     */
    uint64_t step_column, lead_column;

    bool has_times;
    bool is_all_held_out;  /* it logs only a validation, whose rows then keep their names */
    bool takes_any_header; /* of a table that was asked for by name, and has no known column */
} layout;

static inline bool layout_equal(const layout *a, const layout *b) {
    return a->encoding == b->encoding && a->syntax == b->syntax && a->delimiter == b->delimiter &&
           a->decimals == b->decimals && a->step_column == b->step_column &&
           a->lead_column == b->lead_column && a->has_times == b->has_times &&
           a->is_all_held_out == b->is_all_held_out && a->takes_any_header == b->takes_any_header;
}

#endif
