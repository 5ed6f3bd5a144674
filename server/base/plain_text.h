/* What a program's output leaves on a terminal, roughly: the last state of each line that it
 * redrew, without colours or other codes.
 */
#ifndef BASE_PLAIN_TEXT_H
#define BASE_PLAIN_TEXT_H

#include "base/buffer.h"

/* `out` starts empty. It gets no control character but tabs and line feeds, and is not clean text.
 */
void plain_text_of_output(buffer *out, span output);

#endif
