/* What a route answers: a status and a body, which may go on as a stream. */
#ifndef API_REPLY_H
#define API_REPLY_H

#include <cjson/cJSON.h>

#include "base/buffer.h"

enum {
    STATUS_OK = 200,
    STATUS_FOUND = 302,
    STATUS_NOT_MODIFIED = 304,
    STATUS_BAD_REQUEST = 400,
    STATUS_NOT_FOUND = 404,
    STATUS_METHOD_NOT_ALLOWED = 405,
    STATUS_SERVER_ERROR = 500,
    STATUS_UNAVAILABLE = 503,
};

#define TYPE_JSON "application/json"
#define TYPE_CSV "text/csv; charset=utf-8"

/* Makes a body a piece at a time, so that none is ever whole in memory. It holds no lock between
 * pieces, so a slow client delays nobody. Implementations embed it as their first member.
 */
typedef struct stream {
    /* Appends the next piece, which may be empty. Returns false once nothing more follows. */
    bool (*next)(struct stream *self, buffer *out);
    void (*free)(struct stream *self);
    bool is_live; /* `next` waits for something to happen, and each piece must be sent at once */
} stream;

typedef struct {
    int status;
    const char *content_type; /* static */
    buffer body;
    stream *rest; /* what follows the body, or NULL; owned */
} reply;

/* Takes over the tree. */
reply reply_json(int status, cJSON *tree);

/* The message must be clean text. */
reply reply_error(int status, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* Moves pieces from the stream to the body until that has `size` bytes, or a live stream has given
 * one piece. Frees the stream at its end.
 */
void reply_pull(reply *answer, size_t size);

void reply_free(reply *answer);

#endif
