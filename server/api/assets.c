#include "api/assets.h"

#define ZLIB_CONST
#include <zlib.h>

enum {
    GZIP_WINDOW_BITS = MAX_WBITS + 16,
    SIZE_FIELD_BYTES = 4, /* a gzip file ends with its unpacked size */
};

const asset *asset_find(const char *name) {
    for (const asset *each = assets; each->name; each++) {
        if (strcmp(each->name, name) == 0)
            return each;
    }
    return NULL;
}

void asset_unpack(const asset *file, buffer *out) {
    span packed = file->gzipped;
    uint32_t size = load_u32(packed.data + packed.size - SIZE_FIELD_BYTES);
    z_stream zlib = {.next_in = packed.data,
                     .avail_in = (uInt)packed.size,
                     .next_out = (Bytef *)buffer_reserve(out, size),
                     .avail_out = size};

    if (inflateInit2(&zlib, GZIP_WINDOW_BITS) != Z_OK)
        return;
    inflate(&zlib, Z_FINISH);
    out->size += zlib.total_out;
    inflateEnd(&zlib);
}
