/* Decides who is answered: by the host that a request names, its path prefix and its token.
 *
 * The page's own files hold no data, and need no token. So the page can ask for one.
 */
#ifndef HTTP_GATE_H
#define HTTP_GATE_H

#include "http/response.h"

/* All borrowed, and used from many threads at once. */
typedef struct {
    bool checks_host;
    const char *own_host;             /* as the printed URL has it, or NULL */
    const string_list *allowed_hosts; /* patterns; loopback's names are always allowed */
    const char *token;                /* NULL if none is needed */
    const char *prefix;               /* as gate_clean_prefix gives it */
} gate;

/* "/a/b" for "a/b/", decoded, and "" for "/" or NULL. The caller frees it. */
char *gate_clean_prefix(const char *given);

/* Takes the prefix and the token out of the request, and answers or refuses it. May block. */
response *gate_answer(const gate *rules, const api *from, http_request *asked);

#endif
