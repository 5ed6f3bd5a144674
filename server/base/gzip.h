/* Compresses bytes as they stream, and unpacks what was compressed whole. */
#ifndef BASE_GZIP_H
#define BASE_GZIP_H

#include "base/buffer.h"

typedef struct gzip gzip;

/* Returns NULL if memory runs out. */
gzip *gzip_new(void);

/* Appends what is ready of the compressed stream, which is all of it once `is_last`. */
void gzip_add(gzip *compressor, span bytes, bool is_last, buffer *out);

void gzip_free(gzip *compressor); /* accepts NULL */

/* Appends the contents of a sound gzip file. If memory runs out, the buffer fails. */
void gzip_unpack(span packed, buffer *out);

#endif
