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

/* Writes the element `image-NUMBER`, with a reply of /api/image as a data URL. It is empty if that
 * is an error.
 */
void pieces_write_image(output *out, size_t index, const reply *image);

#endif
