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

/* Takes the name and the value as they are once decoded. */
void request_add_parameter(request *asked, span name, span value);

/* Adds the parameters of a URL's query, as in `a=1&b=x%2Fy`. */
void request_add_query(request *asked, const char *encoded);

void request_free(request *asked);

#endif
