/* Reads the first rows of a text in one syntax, and says whether they are a training's. */
#ifndef FORMATS_TEXT_GLANCE_H
#define FORMATS_TEXT_GLANCE_H

#include "base/bytes.h"
#include "formats/text/layout.h"

typedef enum {
    LIKENESS_NONE,
    LIKENESS_NUMBERS, /* it has rows, which are read only if the user names the file */
    LIKENESS_LOG,
} likeness;

enum { OPENING_POINTS = 8 };

/* The first points of the lead column, by which two files are known for copies. */
typedef struct {
    size_t count;
    double steps[OPENING_POINTS], values[OPENING_POINTS];
} opening;

typedef struct {
    likeness is;
    layout shape;
    opening first;
    size_t row_count;
    bool has_one_row_unended; /* as a file of final results has */
    bool needs_whole_file; /* its rows are spread over lists, and any of them may have the steps */
} glance;

/* `shape` has all but the columns and times. If `is_unended`, the text's last newline is not the
 * file's. */
glance glance_at(span text, bool is_unended, layout shape, const char *path);

/* The same for all of a file, from the end of its byte-order mark. It is read in pieces. */
glance glance_at_file(int fd, uint64_t offset, layout shape, const char *path);

#endif
