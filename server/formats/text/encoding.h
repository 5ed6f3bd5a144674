/* Turns a file's bytes into UTF-8. iconv would bring all its tables into the static binary. */
#ifndef FORMATS_TEXT_ENCODING_H
#define FORMATS_TEXT_ENCODING_H

#include "base/buffer.h"
#include "formats/text/layout.h"

enum { ENCODING_HEAD_BYTES = 4 };

/* Told by the file's first bytes. `*mark_size` is that of its byte-order mark, or 0. */
text_encoding encoding_of(span head, size_t *mark_size);

/* Borrows from `bytes` or from `room`. It leaves out a character that is cut short. */
span encoding_decode(text_encoding encoding, span bytes, buffer *room);

/* How many of the file's bytes gave this much of the decoded text. */
size_t encoding_size_in_file(text_encoding encoding, span decoded);

#endif
