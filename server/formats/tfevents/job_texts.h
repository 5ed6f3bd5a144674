/* The texts in which tailboard's own writers say that a job began, and how it ended. They are JSON
 * under reserved tags, and are facts and no series. docs/job-record.md describes them.
 */
#ifndef FORMATS_TFEVENTS_JOB_TEXTS_H
#define FORMATS_TFEVENTS_JOB_TEXTS_H

#include "formats/tfevents/writer.h"
#include "load/sink.h"

void job_texts_write_beginning(writer *out);

/* A training that tells of its own end names no runs. */
void job_texts_write_ending(writer *out, const job_ending *ending);

bool job_texts_owns_tag(span tag);

/* For a text with such a tag. Returns false if it is none of ours, and so an ordinary text. */
bool job_texts_read(sink *into, span tag, span text, double time, uint64_t offset);

#endif
