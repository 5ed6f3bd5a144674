#include "base/gzip.h"

#include <stdlib.h>

#define ZLIB_CONST
#include <zlib.h>

#include "base/memory.h"

enum {
    GZIP_WINDOW_BITS = MAX_WBITS + 16,
    MEMORY_LEVEL = 8,
    STEP_BYTES = 32 * 1024,
};

struct gzip {
    z_stream zlib;
};

gzip *gzip_new(void) {
    gzip *compressor = must_zalloc(1, sizeof *compressor);

    /* On numbers, the fastest level is six times as fast as the default, at nearly the same size.
     */
    if (deflateInit2(&compressor->zlib, Z_BEST_SPEED, Z_DEFLATED, GZIP_WINDOW_BITS, MEMORY_LEVEL,
                     Z_DEFAULT_STRATEGY) == Z_OK)
        return compressor;
    free(compressor);
    return NULL;
}

void gzip_add(gzip *compressor, span bytes, bool is_last, buffer *out) {
    z_stream *zlib = &compressor->zlib;

    zlib->next_in = bytes.data;
    zlib->avail_in = (uInt)bytes.size;
    do {
        zlib->next_out = (Bytef *)buffer_reserve(out, STEP_BYTES);
        zlib->avail_out = STEP_BYTES;
        deflate(zlib, is_last ? Z_FINISH : Z_NO_FLUSH);
        out->size += STEP_BYTES - zlib->avail_out;
    } while (zlib->avail_out == 0);
}

void gzip_free(gzip *compressor) {
    if (compressor)
        deflateEnd(&compressor->zlib);
    free(compressor);
}

void gzip_unpack(span packed, buffer *out) {
    z_stream zlib = {.next_in = packed.data, .avail_in = (uInt)packed.size};
    int status = inflateInit2(&zlib, GZIP_WINDOW_BITS);

    while (status == Z_OK) {
        zlib.next_out = (Bytef *)buffer_reserve(out, STEP_BYTES);
        zlib.avail_out = STEP_BYTES;
        status = inflate(&zlib, Z_NO_FLUSH);
        out->size += STEP_BYTES - zlib.avail_out;
    }
    inflateEnd(&zlib);
    if (status != Z_STREAM_END)
        buffer_fail(out);
}
