/* The number in a cell of a table, or in a string, as people and programs write it. */
#ifndef FORMATS_TEXT_CELL_H
#define FORMATS_TEXT_CELL_H

#include "base/bytes.h"
#include "formats/text/layout.h"

typedef enum {
    CELL_NUMBER,
    CELL_EMPTY,     /* or a word for that, such as NA or None */
    CELL_AMBIGUOUS, /* such as 1,234 in a file that does not show what its commas mean */
    CELL_TEXT,
} cell_kind;

/* Takes blanks around it, marks between thousands, a percent sign, `[0.5]` and `tensor(0.5)`. */
cell_kind cell_read(span text, decimal_mark decimals, double *real);

/* What the cell shows of the file's decimal mark, as 0,5 does and 1,234 does not. */
decimal_mark cell_decimal_mark(span text);

#endif
