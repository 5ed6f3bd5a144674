/* Whole reads and writes, for files, pipes and sockets. */
#ifndef BASE_DESCRIPTOR_H
#define BASE_DESCRIPTOR_H

#include "base/bytes.h"

/* Waits for a descriptor that would block. Returns 0, or an errno. */
int descriptor_write(int fd, span bytes);

/* Returns how many bytes it got, which is fewer only at the end or after an error. */
size_t descriptor_read(int fd, void *into, size_t size);

/* Returns whether it got all `size` bytes of a file from `offset` on. */
bool descriptor_read_at(int fd, void *into, size_t size, uint64_t offset);

/* Writes them all. Returns 0, or an errno. */
int descriptor_write_at(int fd, span bytes, uint64_t offset);

/* Both ends close when a program is started. They are -1 if it fails, and errno is set. */
bool descriptor_pipe(int ends[2]);
bool descriptor_socket_pair(int ends[2]);

/* Leaves it -1, and accepts that. */
void descriptor_close(int *fd);

#endif
