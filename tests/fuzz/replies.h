/* Asks the API, and holds each reply to the rules of its format. */
#ifndef FUZZ_REPLIES_H
#define FUZZ_REPLIES_H

#include "api/api.h"
#include "support.h"

/* Appends the whole body of a URL such as "/api/series?tag=a", and returns the status. */
int checked_answer(const api *from, const char *url, buffer *body);

#endif
