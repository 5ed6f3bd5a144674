/* Allocation for bookkeeping, whose size no input controls.
 *
 * These end the process when memory runs out. Anything sized by a file or a request uses malloc or
 * a FALLIBLE_BUFFER, and reports its own failure.
 */
#ifndef BASE_MEMORY_H
#define BASE_MEMORY_H

#include <stddef.h>

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

/* Passes on what an allocator gave. */
void *must_succeed(void *memory) __attribute__((returns_nonnull));

void *must_alloc(size_t size);
void *must_zalloc(size_t count, size_t size);
void *must_realloc(void *memory, size_t size);

char *must_strdup(const char *text);
char *must_format(const char *format, ...) __attribute__((format(printf, 1, 2)));

#endif
