/* The open connections, and the limits that keep room among them for a new client.
 *
 * Fewer requests are answered at once than there are connections, and fewer of those are event
 * streams. So when connections run out some are only waiting for a request, and the one that has
 * waited longest makes way. Clients that say nothing, or say it slowly, can then lock nobody out.
 *
 * Nor can those that stop reading. A few spare places are kept for replies of one piece, and when a
 * place or memory is needed, the client that has taken nothing for longest is cut off.
 *
 * Any thread may call these, and none blocks. The lock is never held while taking another.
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
response *connections_leave_spare(connections *all, connection_entry *entry); /* if it is in one */
response *connections_begin_stream(connections *all, connection_entry *entry);

/* Sets what the reply holds while it waits for the client. Returns false if there is no room now.
 */
bool connections_hold(connections *all, connection_entry *entry, api_work work, size_t bytes);

/* Whether the reply waits for the client from now on, or the client for us. */
void connections_set_sending(connections *all, connection_entry *entry, bool is_sending);

/* The refusal for a reply that connections_hold has found no room for. */
response *connections_lack_memory(void);

/* The connection waits for a request again, and holds nothing. Returns whether a crowd of requests
 * has thereby shrunk to half of its peak.
 */
bool connections_end_answer(connections *all, connection_entry *entry);

#endif
