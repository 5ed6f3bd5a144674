/* Loads logs, asks the API about them, and holds each reply to the rules of its format. */
#ifndef FUZZ_REPLIES_H
#define FUZZ_REPLIES_H

#include "api/api.h"
#include "support.h"
#include "tail/reader.h"

/* An API on a new store. Free its readers before closing it. */
api open_api(const tail_options *options);
void close_api(api *opened);

void catch_up(reader *file);

/* Appends the whole body of a URL such as "/api/series?tag=a", and returns the status. */
int checked_answer(const api *from, const char *url, buffer *body);

/* Prints both if they differ. Frees them. */
void require_as_fresh(buffer *bodies, buffer *fresh);

#endif
