/* Splits a line of a table into its cells. */
#ifndef FORMATS_TEXT_SPLITTER_H
#define FORMATS_TEXT_SPLITTER_H

#include "base/buffer.h"
#include "base/list.h"

/* A zeroed one is ready. Cells borrow from the text, or from the splitter until its next line. */
typedef struct {
    LIST(span) cells;   /* less their quotes and the blanks at their ends */
    size_t inner_lines; /* how many line ends lay within quotes */
    buffer unquoted;
} splitter;

/* Takes a line off the text. Returns false if it is not complete yet. */
bool splitter_take(splitter *made, span *text, uint8_t delimiter);

void splitter_free(splitter *unwanted);

#endif
