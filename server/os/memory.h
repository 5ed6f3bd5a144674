/* The process's memory, as the system sees it. */
#ifndef OS_MEMORY_H
#define OS_MEMORY_H

#include <stddef.h>
#include <stdint.h>

/* Call it before any thread starts. */
void memory_limit_arenas(void);

/* Whole pages, which memory_unmap gives straight back. It ends the process if there are none. */
void *memory_must_map(size_t size);
void memory_unmap(void *memory, size_t size);

/* 0 if it is not known. */
uint64_t memory_resident_bytes(void);

#endif
