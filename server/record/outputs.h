/* The recorder's event files: one in its own folder, and one in each subfolder that a line names.
 */
#ifndef RECORD_OUTPUTS_H
#define RECORD_OUTPUTS_H

#include "base/map.h"
#include "formats/tfevents/writer.h"

/* Set the first in a zeroed one. */
typedef struct {
    writer *main; /* borrowed */
    map below;    /* by the subfolder's name */
} outputs;

/* Opens the file if need be. A NULL subfolder means the main one. Returns NULL with the reason in
 * `problem`.
 */
writer *outputs_find(outputs *all, const char *subfolder, buffer *problem);

/* Returns NULL, or a file that could not be written, with errno set. */
const writer *outputs_flush(outputs *all);

size_t outputs_unflushed_bytes(const outputs *all);

/* Closes the subfolders' files. Returns false if one failed, which it logs. */
bool outputs_close(outputs *all);

#endif
