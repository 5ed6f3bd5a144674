/* A stretch of a text file, as UTF-8. */
#ifndef FORMATS_TEXT_EXCERPT_H
#define FORMATS_TEXT_EXCERPT_H

#include "formats/text/encoding.h"

/* A zeroed one is empty. Its memory serves one stretch after another. */
typedef struct {
    span bytes; /* as they are in the file */
    span text;
    buffer read, decoded;
} excerpt;

/* Reads up to `size` bytes. Returns 0, or an errno. */
int excerpt_read(excerpt *into, int fd, uint64_t offset, size_t size, text_encoding encoding);

/* Gives the text a newline at its end if it has none, and returns whether it did. */
bool excerpt_end_line(excerpt *changed);

/* Reads a file's first or last bytes, in whatever encoding it has. It is empty after an error. */
void excerpt_of_file(excerpt *into, const char *path, size_t size, bool is_end);

void excerpt_free(excerpt *unwanted);

#endif
