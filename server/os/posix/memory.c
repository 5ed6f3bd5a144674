#include "os/memory.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/memory.h"
#include "os/posix/ps.h"

/* POSIX has no way to tune the allocator. */
void memory_limit_arenas(void) {
}
void memory_return_large_blocks(void) {
}
void memory_extend_heap(void) {
}
void memory_trim(void) {
}

void *memory_must_map(size_t size) {
    void *memory;
    int error = posix_memalign(&memory, (size_t)sysconf(_SC_PAGESIZE), size);

    return memset(must_succeed(error ? NULL : memory), 0, size);
}

void memory_unmap(void *memory, size_t size) {
    (void)size;
    free(memory);
}

/* Rabin and Karp's search: bytes are compared only where a rolling hash of them is the part's. */
const uint8_t *memory_find(span all, span part) {
    const uint64_t prime = 4294967291, base = 16777619;
    uint64_t wanted = 0, window = 0, leaving_weight = 1;
    if (part.size > all.size)
        return NULL;

    for (size_t i = 0; i < part.size; i++) {
        wanted = (wanted * base + part.data[i]) % prime;
        window = (window * base + all.data[i]) % prime;
        leaving_weight = leaving_weight * base % prime;
    }
    for (size_t at = 0;; at++) {
        if (window == wanted && (!part.size || memcmp(all.data + at, part.data, part.size) == 0))
            return all.data + at;
        if (at + part.size == all.size)
            return NULL;

        uint64_t entering = all.data[at + part.size], leaving = all.data[at];
        window = (window * base + entering + leaving * (prime - leaving_weight)) % prime;
    }
}

uint64_t memory_resident_bytes(void) {
    ps_table table = ps_read();
    const ps_row *own = ps_find(&table, getpid());
    uint64_t bytes = own ? (uint64_t)own->resident_bytes : 0;

    list_free(&table);
    return bytes;
}
