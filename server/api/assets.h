/* The page's files and the API's description, which embed.sh compresses into the binary. */
#ifndef API_ASSETS_H
#define API_ASSETS_H

#include "base/bytes.h"

typedef struct {
    const char *name;
    const char *content_type;
    const char *etag;
    span gzipped;
} asset;

#define ASSET_PAGE "index.html"

/* The script that the page loads to show text. */
#define ASSET_MARKDOWN "markdown.js"

/* The template of an exported page, which is not served. */
#define ASSET_SNAPSHOT "snapshot.html"

/* Ends with an entry that has no name. */
extern const asset assets[];

/* NULL if there is none of that name. */
const asset *asset_find(const char *name);

#endif
