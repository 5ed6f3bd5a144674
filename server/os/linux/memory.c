#include "os/memory.h"

#include <malloc.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/memory.h"

enum { LARGE_BYTES = 2 << 20 }; /* a block of this size is mapped by itself */

/* glibc reserves 64 MB of addresses for each of up to eight arenas a core, and there is a thread
 * for each connection. A job scheduler's `ulimit -v` would soon be reached.
 */
void memory_limit_arenas(void) {
#ifdef M_ARENA_MAX
    mallopt(M_ARENA_MAX, 4);
#endif
}

/* glibc would raise both limits to as much as 64 MB for each arena, once a large block is freed. */
void memory_return_large_blocks(void) {
#ifdef M_MMAP_THRESHOLD
    mallopt(M_MMAP_THRESHOLD, LARGE_BYTES);
    mallopt(M_TRIM_THRESHOLD, 2 * LARGE_BYTES);
#endif
}

/* glibc extends the heap of a thread by a page at a time, each with a call that stops the others.
 */
void memory_extend_heap(void) {
#ifdef M_TRIM_THRESHOLD
    void *volatile room = malloc((size_t)LARGE_BYTES / 4 * 3);
    free(room);
#endif
}

void memory_trim(void) {
#ifdef M_TRIM_THRESHOLD
    malloc_trim(0);
#endif
}

void *memory_must_map(size_t size) {
    void *memory =
        mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);
    return must_succeed(memory == MAP_FAILED ? NULL : memory);
}

void memory_unmap(void *memory, size_t size) {
    munmap(memory, size);
}

const uint8_t *memory_find(span all, span part) {
    return memmem(all.data, all.size, part.data, part.size);
}

uint64_t memory_resident_bytes(void) {
    FILE *statm = fopen("/proc/self/statm", "re");
    char line[128];
    const char *second = statm && fgets(line, sizeof line, statm) ? strchr(line, ' ') : NULL;

    if (statm)
        fclose(statm);
    return second ? strtoull(second, NULL, 10) * (uint64_t)sysconf(_SC_PAGESIZE) : 0;
}
