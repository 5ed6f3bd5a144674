/* Turns JSON Lines into an event file. docs/recorder.md describes both.
 *
 * A training is at the other end of the pipe, so nothing makes the recorder stop reading: not a bad
 * line, and not a full disk.
 */
#ifndef RECORD_RECORDER_H
#define RECORD_RECORDER_H

#include <sys/types.h>

#include "formats/tfevents/writer.h"
#include "record/input.h"

typedef enum { RECORDED_ALL, RECORDED_GOOD_LINES, RECORDING_FAILED } recording;

/* Reads like read(), and returns 0 at the end. If `is_impatient`, it returns -1 once the input has
 * been silent for a moment, so that the recorder can try a full disk again.
 */
typedef ssize_t recorder_source(void *context, uint8_t *into, size_t room, bool is_impatient);

/* Flushes before each wait for input, logs what goes wrong, and answers `_sync` on standard output.
 */
recording recorder_run(writer *out, recorder_source *source, void *context);

#endif
