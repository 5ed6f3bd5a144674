/* Data inside an HTML file: base64 in inert `script` elements, which the page finds by their ids.
 *
 * Nothing from the logs reaches the file in any other form, so none of it can become markup.
 */
#ifndef EXPORT_PIECES_H
#define EXPORT_PIECES_H

#include "api/reply.h"
#include "export/output.h"

/* Writes the element `KIND-NUMBER`, with the JSON gzipped. */
void pieces_write_json(output *out, const char *kind, size_t index, const buffer *text);

/* Writes the element `file-NUMBER`, with an image or a clip as a data URL. It is empty if the reply
 * is an error.
 */
void pieces_write_file(output *out, size_t index, const reply *file);

#endif
