/* Keeps a job's output in a file that only its owner can read. A thread does the writing, so that a
 * disk that is full or hangs costs only the copy.
 */
#ifndef JOB_CONSOLE_H
#define JOB_CONSOLE_H

#include "base/bytes.h"

typedef struct console console;

/* Returns NULL, with the reason logged. The functions below accept that. */
console *console_open(const char *folder);

/* It waits briefly for a slow disk, and drops the bytes if that does not help. */
void console_add(console *kept, span bytes);

/* Waits until all is in the file, but not for long. */
void console_flush(console *kept);

#endif
