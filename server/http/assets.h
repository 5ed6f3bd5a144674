/* The page's files, which embed.sh compresses into the binary. */
#ifndef HTTP_ASSETS_H
#define HTTP_ASSETS_H

#include "base/bytes.h"

typedef struct {
    const char *name;
    const char *content_type;
    const char *etag;
    span gzipped;
} asset;

/* Ends with an entry that has no name. */
extern const asset assets[];

#endif
