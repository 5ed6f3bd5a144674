/* Where --notify posts to, and the shape that the service there wants. Nothing here does I/O. */
#ifndef ALERTS_WEBHOOK_H
#define ALERTS_WEBHOOK_H

#include <stdbool.h>

typedef enum { SHAPE_JSON, SHAPE_NTFY, SHAPE_SLACK, SHAPE_DISCORD } webhook_shape;

typedef struct {
    webhook_shape shape;
    const char *url; /* a secret; borrowed */
} webhook;

/* An alert, in clean text. */
typedef struct {
    const char *kind, *message, *json;
    bool is_urgent;
} webhook_post;

/* Takes an http or https URL, which may follow a prefix such as "ntfy+". */
bool webhook_parse(const char *text, webhook *parsed);

/* The lines of a curl config that give the URL, the headers and the body. The caller frees them. */
char *webhook_request(const webhook *to, const webhook_post *post);

#endif
