/* Finds out from a file's beginning whether it is a training's log, and how it is written. Most
 * files are none, and cost one read of 4 KB.
 */
#ifndef FORMATS_TEXT_RECOGNIZE_H
#define FORMATS_TEXT_RECOGNIZE_H

#include "formats/text/glance.h"

typedef struct {
    glance best;
    uint64_t holds_to; /* appending cannot change it while the file is no larger than this */
    bool is_text;
    int error; /* an errno, or 0 */
} recognition;

/* It depends on the contents and the name alone. */
recognition recognize(int fd, uint64_t file_size, const char *path);

/* False for the names of images, checkpoints, source code and so on, which are never opened. */
bool recognize_may_be_log(const char *file_name);

#endif
