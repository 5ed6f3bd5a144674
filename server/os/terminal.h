/* What showing names on a terminal takes from the system. */
#ifndef OS_TERMINAL_H
#define OS_TERMINAL_H

#include <stdbool.h>
#include <stddef.h>

/* Has the C library take text as UTF-8, whatever the locale. Call it before any thread starts. */
void terminal_use_utf8(void);

/* Returns false if the width is not known. `*rows` is 0 if only the height is not. */
bool terminal_size(int fd, size_t *columns, size_t *rows);

/* As strcmp, but "run-9" comes before "run-10". */
int terminal_compare_names(const char *a, const char *b);

/* Opens a pseudo-terminal that is like the real one, but passes output on unchanged, and is no
 * process's controlling terminal. `ends` are as a pipe's. Returns false if it cannot.
 */
bool terminal_open_double(int real_fd, int ends[2]);

void terminal_copy_size(int from_fd, int to_fd);

#endif
