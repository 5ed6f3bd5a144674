/* The open connections, and the limits that keep room among them for a new client.
 *
 * Fewer requests are answered at once than there are connections, and fewer of those are event
 * streams. So when connections run out some are only waiting for a request, and the one that has
 * waited longest makes way. Clients that say nothing, or say it slowly, can then lock nobody out.
 *
 * Any thread may call these. The lock is never held while taking another.
 */
#ifndef HTTP_CONNECTIONS_H
#define HTTP_CONNECTIONS_H

#include "http/response.h"

typedef struct connections connections;
typedef struct connection_entry connection_entry;

connections *connections_new(void);
void connections_free(connections *all); /* once every entry has left */

/* How many connections may be open, with those that were told to make way and have yet to close. */
unsigned connections_capacity(const connections *all);

/* The socket must stay open until connections_leave. */
connection_entry *connections_join(connections *all, int fd);
void connections_leave(connections *all, connection_entry *entry);

/* These return NULL if there is room, and otherwise the response that says so. */
response *connections_begin_answer(connections *all, connection_entry *entry);
response *connections_begin_stream(connections *all, connection_entry *entry);

/* The connection waits for a request again. */
void connections_end_answer(connections *all, connection_entry *entry);

#endif
