/* Compresses replies as they stream. */
#ifndef HTTP_GZIP_H
#define HTTP_GZIP_H

#include "base/buffer.h"

typedef struct gzip gzip;

/* Whether an Accept-Encoding header, which may be NULL, allows gzip. */
bool gzip_is_accepted(const char *header);

/* Returns NULL if memory runs out. */
gzip *gzip_new(void);

/* Appends what is ready of the compressed stream, which is all of it once `is_last`. */
void gzip_add(gzip *compressor, span bytes, bool is_last, buffer *out);

void gzip_free(gzip *compressor); /* accepts NULL */

#endif
