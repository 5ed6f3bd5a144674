/* The secret that a client must show. */
#ifndef HTTP_TOKEN_H
#define HTTP_TOKEN_H

#include "base/bytes.h"

/* These return text that the caller frees, or NULL with the reason logged. */
char *token_generate(void);
char *token_read(const char *path);

/* Takes the same time wherever the two differ. The token must not be empty. */
bool token_matches(const char *token, span shown);

#endif
