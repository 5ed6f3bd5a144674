/* What a client asks for, however it arrived. */
#ifndef API_REQUEST_H
#define API_REQUEST_H

#include "base/bytes.h"
#include "base/list.h"

typedef struct {
    char *name, *value; /* clean text; owned */
} parameter;

typedef struct {
    const char *path; /* decoded, from its leading slash */
    LIST(parameter) parameters;
} request;

/* Adds the parameters of a URL's query, as in `a=1&b=x%2Fy`. */
void request_add_query(request *asked, const char *encoded);

/* A URL's path as clean text, which the caller frees. */
char *request_decode_path(span encoded);

/* Removes the parameters of that name. Returns the last one's value, for the caller to free, or
 * NULL.
 */
char *request_take_parameter(request *asked, const char *name);

void request_free(request *asked);

#endif
