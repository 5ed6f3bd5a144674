/* Reads the values that are only looked into on request: audio, precision-recall curves and
 * layouts of charts. So a value may turn out to be malformed here.
 *
 * The contents borrow from the message and from `memory`, which is the decoder's.
 */
#ifndef FORMATS_TFEVENTS_PLUGINS_H
#define FORMATS_TFEVENTS_PLUGINS_H

#include "formats/format.h"
#include "formats/tfevents/event.h"

contents_status plugins_read_audio(const Tf__Value *message, arena *memory, contents *read);
contents_status plugins_read_pr_curve(const Tf__Value *message, arena *memory, contents *read);
contents_status plugins_read_layout(const Tf__Value *message, arena *memory, contents *read);

#endif
