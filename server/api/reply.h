/* What a route answers: a status and a body, which may go on as a stream.
 *
 * A reply is whole or an error. Its body is a FALLIBLE_BUFFER, and whatever lacks the memory for a
 * part of it fails that buffer, as does a log that changes while a part is sent from it. Whoever
 * sends it must then break off, so that the client knows.
 */
#ifndef API_REPLY_H
#define API_REPLY_H

#include "base/json.h"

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
#define TYPE_BINARY "application/octet-stream"

#define REPLY_NO_MEMORY "there is not enough memory for this reply"

enum { REPLY_PIECE_BYTES = 64 * 1024 };

/* Makes a body a piece at a time, so that none is ever whole in memory. It holds no lock between
 * pieces, so a slow client delays nobody. Implementations embed it as their first member.
 */
typedef struct stream {
    /* Appends the next piece, which may be empty. Returns false once nothing more follows. */
    bool (*next)(struct stream *self, buffer *out);
    void (*free)(struct stream *self);
    bool is_live; /* `next` waits for something to happen, and each piece must be sent at once */
    size_t held_bytes; /* about the most that it keeps between pieces, if that can be much */
    const char *fault; /* static: why `next` failed the body, if not for lack of memory */
} stream;

typedef struct {
    int status;
    const char *content_type; /* static */
    buffer body;
    stream *rest;      /* what follows the body, or NULL; owned */
    uint64_t size;     /* of the whole body, if a stream makes it and that is known; otherwise 0 */
    const char *fault; /* its stream's, once that has ended */
} reply;

/* Status 200, with an empty body. Takes over `rest`, which may be NULL. */
reply reply_new(const char *content_type, stream *rest);

/* For a body that is one object: the first makes `*answer` and opens it, and the second ends it. */
json reply_open_object(reply *answer);
reply reply_close_object(reply *answer);

/* The message must be clean text. */
reply reply_error(int status, const char *format, ...) __attribute__((format(printf, 2, 3)));
reply reply_no_memory(void);

/* Why its body has failed. */
static inline const char *reply_fault(const reply *answer) {
    return answer->fault ? answer->fault : REPLY_NO_MEMORY;
}

static inline bool reply_is_live(const reply *answer) {
    return answer->rest && answer->rest->is_live;
}

/* Moves pieces from the stream to the body until that has `size` bytes, or a live stream has given
 * one piece. Frees the stream at its end. Returns false if the body has failed.
 */
bool reply_pull(reply *answer, size_t size);

void reply_free(reply *answer);

#endif
