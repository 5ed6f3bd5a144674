/* A file that appears under its name whole or not at all.
 *
 * It is written under a hidden name in the same folder, and renamed at the end. So a full disk or
 * an interruption leaves an earlier file of that name as it was.
 */
#ifndef EXPORT_OUTPUT_H
#define EXPORT_OUTPUT_H

#include <stdio.h>

#include "base/buffer.h"

typedef struct {
    const char *name;         /* as the user gave it; borrowed */
    char *target, *temporary; /* owned */
    FILE *file;
    bool (*is_interrupted)(void);
    bool has_failed; /* the reason is logged, and later writes do nothing */
} output;

/* Returns false, with the reason logged. Otherwise the output must be closed. */
bool output_open(output *out, const char *name, bool (*is_interrupted)(void));

/* Whether it is still worth making more to write. */
bool output_is_sound(output *out);

void output_write(output *out, span bytes);

/* The same, but a buffer that has failed fails the file. */
void output_write_buffer(output *out, const buffer *bytes);

/* Gives the file up, and logs the reason unless one has been. Returns false. */
bool output_fail(output *out, const char *reason);

/* Returns whether the file now stands under its name. If not, nothing is left of it. */
bool output_close(output *out, bool keep);

#endif
