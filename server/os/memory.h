/* The process's memory, as the system sees it. */
#ifndef OS_MEMORY_H
#define OS_MEMORY_H

#include "base/bytes.h"

/* Call it before any thread starts. */
void memory_limit_arenas(void);

/* From now on a large block goes back to the system as soon as it is freed. */
void memory_return_large_blocks(void);

/* Lets this thread allocate about a megabyte more without asking the system. */
void memory_extend_heap(void);

/* Gives the system what is free among the small blocks. It takes milliseconds. */
void memory_trim(void);

/* Whole pages, which memory_unmap gives straight back. It ends the process if there are none. */
void *memory_must_map(size_t size);
void memory_unmap(void *memory, size_t size);

/* The first place in `all` that has the bytes of `part`, or NULL. Unlike span_find it stays
 * linear for a long part that repeats itself, such as a silent clip.
 */
const uint8_t *memory_find(span all, span part);

/* 0 if it is not known. */
uint64_t memory_resident_bytes(void);

#endif
