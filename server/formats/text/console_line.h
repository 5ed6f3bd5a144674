/* What a terminal would make of printed bytes, and the progress bars among them. */
#ifndef FORMATS_TEXT_CONSOLE_LINE_H
#define FORMATS_TEXT_CONSOLE_LINE_H

#include "base/buffer.h"
#include "formats/text/console_lex.h"

/* Takes the text up to the next backspaces, and those, off a line. Gives that text without escape
 * sequences, and with spaces for other control characters. It may lie in `scratch`.
 */
span line_take_drawing(span *line, buffer *scratch);

/* tqdm's `title:  5%|#   | 5/100 [00:01<00:19, 5it/s, postfix]rest`. */
typedef struct {
    span title, postfix;
    span rest; /* what another writer has added to the line */
    printed_count count;
} progress_bar;

bool line_find_bar(span line, progress_bar *bar);

/* Keras's `5/10 [==>..] - 3s 2ms/step - loss: 0.5`, in the forms of all its versions. */
typedef struct {
    span pairs;
    bool is_full;
} keras_bar;

bool line_find_keras_bar(span line, keras_bar *bar);

#endif
