/* What a syntax of text logs must be able to do. Each has a file here, and a row in syntax.c.
 *
 * A syntax only turns text into rows. What it yields must depend on the text alone, and not on the
 * pieces in which that arrives, so that a followed file reads as a finished one does.
 */
#ifndef FORMATS_TEXT_SYNTAX_H
#define FORMATS_TEXT_SYNTAX_H

#include "formats/text/layout.h"
#include "formats/text/rows.h"

typedef struct {
    /* What it keeps for each file. That starts zeroed, and the function, if any, frees what it
     * holds. */
    size_t state_size;
    void (*free_state)(void *state);

    /* Reads as much of the text as is complete, and returns how many bytes that was. The rest comes
     * again, with more after it. The text is meant to be UTF-8, but may hold any bytes. It has no
     * byte-order mark at the file's start, and a finished file's text ends in a newline.
     */
    size_t (*read)(void *state, const layout *shape, rows *into, span text);

    /* Optional. Yields the rows that it holds back until the file's end, as far as it has read, so
     * that a large file can be recognised by its beginning. Nothing is read after it.
     */
    void (*peek)(void *state, rows *into);

    /* Saves or loads its state for the cache. If it has state and lacks this, it is not cached. */
    void (*archive_state)(void *state, rows *into, archive *kept);
} syntax;

extern const syntax delimited_syntax, json_lines_syntax, json_document_syntax, mlflow_syntax,
    console_syntax;

/* The column of MLflow's steps. No file, and so no metric, can have this name. */
#define MLFLOW_STEP "/step"

const syntax *syntax_of_kind(syntax_kind kind);

/* Takes a complete line off the text, less its end: an LF, a CR, or a CR and an LF. `*is_redrawn`,
 * if wanted, says that it was a CR alone, as after a progress bar. Returns false if there is none,
 * or if only the next byte can tell. Call rows_end_line after dealing with it.
 */
bool syntax_take_line(span *text, span *line, bool *is_redrawn);

#endif
