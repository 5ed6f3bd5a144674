/* Turns JSON Lines into an event file. docs/recorder.md describes both.
 *
 * A training is at the other end of the pipe, so nothing makes the recorder stop reading: not a bad
 * line, and not a full disk.
 */
#ifndef RECORD_RECORDER_H
#define RECORD_RECORDER_H

#include "formats/tfevents/writer.h"
#include "record/input.h"

typedef enum { RECORDED_ALL, RECORDED_GOOD_LINES, RECORDING_FAILED } recording;

/* Reads like read(), and returns 0 at the end. */
typedef size_t recorder_source(void *context, uint8_t *into, size_t room);

/* Flushes before each wait for input, logs what goes wrong, and answers `_sync` on standard output.
 */
recording recorder_run(writer *out, recorder_source *source, void *context);

#endif
